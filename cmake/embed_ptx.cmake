# Writes ${ptx}.ptx as the string optmc::cuda::ptx_library, in ${ptx}.cpp.

file(READ ${ptx}.ptx text)
file(WRITE ${ptx}.cpp "#pragma GCC diagnostic ignored \"-Woverlength-strings\"
namespace optmc::cuda {
extern const char* const ptx_library = R\"ptx(${text})ptx\";
}
")

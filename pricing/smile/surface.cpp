#include "pricing/smile/surface.hpp"

namespace optmc {

struct SurfaceFits {
    std::vector<VolQuote> quotes;
    StrikeUnit unit;
    std::string name;
};

VolSurface::VolSurface(std::vector<VolQuote> quotes, StrikeUnit unit, std::string name)
    : fits_(std::make_shared<SurfaceFits>(SurfaceFits{std::move(quotes), unit, std::move(name)})) {}

const std::vector<VolQuote>& VolSurface::quotes() const {
    return fits_->quotes;
}

StrikeUnit VolSurface::unit() const {
    return fits_->unit;
}

const std::string& VolSurface::name() const {
    return fits_->name;
}

}  // namespace optmc

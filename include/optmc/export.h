/* Marks what the libraries export. All else in them is hidden. */
#pragma once

#define OPTMC_API __attribute__((visibility("default")))

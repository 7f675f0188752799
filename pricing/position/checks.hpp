// Range checks for the fields whose range depends on the rest of the position, or is narrower than
// what readers accept. Each throws InputError.
#pragma once

#include "pricing/position/field.hpp"

namespace optmc::checks {

void price(const FieldValue& given);
void strike(const FieldValue& given);
void maturity(const FieldValue& given);
void rate(const FieldValue& given);
void vol(const FieldValue& given);
void quantity(const FieldValue& given);
void multiplier(const FieldValue& given);
void premium(const FieldValue& given);
void variance(const FieldValue& given);
void reversion(const FieldValue& given);
void vol_of_variance(const FieldValue& given);
void correlation(const FieldValue& given);
void jump_intensity(const FieldValue& given);
void continuous_monitoring(Model model);

}  // namespace optmc::checks

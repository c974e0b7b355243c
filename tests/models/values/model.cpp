#include <cordon/model.hpp>

#include "types.hpp"

CORDON_ENUM(Color, Red, Green, Blue);
CORDON_FIELDS(Point, mark, x);
CORDON_FIELDS(Everything, large, tiny, real, text, colors, flags, points, holes, bag, places, weights, hashed, nested,
              either, couple, bits);
CORDON_FIELDS(Store, kept, marks);
CORDON_MODEL(Store, cordon::rule<&Store::Swap>("Swap(value)"), cordon::rule<&Store::Mark>("Mark(x)"),
             cordon::rule<&Store::Echo>("Echo(text)"), cordon::rule<&Store::Split>("Split(whole, half, count)"),
             cordon::rule<&Store::Paint>("Paint(point, color)"));

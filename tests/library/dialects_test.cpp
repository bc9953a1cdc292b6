#include "tputopo/dialects.hpp"

#include "support.hpp"

TEST_CASE("dialects and the facts for launchers, at compile time") {
  STATIC_REQUIRE(parse("v6e-2x4", Dialect::xpk)->hosts() == 2);
  STATIC_REQUIRE(parse("v5p-128", {}, Dialect::gcluster)->chips() == 128);
  STATIC_REQUIRE(*name_in("tpu7x-8"_tpu, Dialect::axlearn) == "7x-8");
  STATIC_REQUIRE((!name_in("v6e-8"_tpu, Dialect::xpk) && *parse_dialect("ray") == Dialect::ray));
  STATIC_REQUIRE(
      (("v5p-256"_tpu).can_twist() && !("v5p-128"_tpu).can_twist() && !("v5p-17920"_tpu).on_sale()));
  STATIC_REQUIRE((("tpu7x-16"_tpu).needs_workload_policy() && !("tpu7x-8"_tpu).needs_workload_policy()));
  STATIC_REQUIRE((("v4-4x4x8_twisted"_tpu).compiler_name() == "v4:4x4x8_twisted" &&
                  ("v3-32"_tpu).compiler_name() == "v3:4x4"));
  STATIC_REQUIRE(
      (facts_of(Generation::v5e).prefix == "v5litepod" && facts_of(Generation::v3).devices_per_chip == 2));
  STATIC_REQUIRE((*named_slices("ct6e-standard-8t")->begin()).chips() == 8);
  STATIC_REQUIRE(subslice_shapes("v6e-16"_tpu).size() == 3);
}

TEST_CASE("every spelling, and every name in a dialect, parses back") {
  for (const Slice slice : every_slice()) {
    CAPTURE(slice.spelling());
    CHECK(*parse(slice.spelling()) == slice);
    for (const Dialect dialect : all_dialects) {
      const Result<ShortText> name = name_in(slice, dialect);
      if (!name) continue;
      CAPTURE(dialect, *name);
      const ShortText topology = dialect == Dialect::ray ? slice.topology() : ShortText{};
      CHECK(*parse(*name, {topology}, dialect) == slice);
    }
  }
}

TEST_CASE("the shapes of sub-slices are those that a tiling takes") {
  const std::vector<Slice> all = every_slice();
  for (const Slice parent : all) {
    const auto shapes = subslice_shapes(parent);
    for (const Slice tile : all) {
      if (tile.generation() != parent.generation() || parent.chips() % tile.chips() != 0) continue;
      if (shapes.contains(tile.topology()) != static_cast<bool>(make_tiling(parent, tile.topology())))
        FAIL(parent.spelling() << ' ' << tile.spelling());
    }
    CHECK(shapes[shapes.size() - 1] == parent.topology());
  }
}

static_assert(tputopo::parse("v6e-8", {})->hosts() == 1,
              "empty braces are no options, and not the first dialect");

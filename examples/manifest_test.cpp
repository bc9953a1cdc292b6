// A Catch2 test that checks a real manifest. Link tputopo::toolkit, and run it in the folder above cluster/.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <tputopo/toolkit.hpp>

TEST_CASE("the training manifest fits its slice") {
  const auto report = tputopo::check_path("cluster/train.yaml");
  INFO(report);
  REQUIRE(report);
  CHECK(report->verdict() == tputopo::Verdict::consistent);
}

TEST_CASE("a manifest with too few pods is caught") {
  std::string manifest = tputopo::jobset_manifest(*tputopo::parse("v6e-16"))->text;
  manifest.replace(manifest.find("parallelism: 4"), 14, "parallelism: 2");
  const auto report = tputopo::check_text(manifest, "train.yaml");
  CHECK(report->has_errors());
  CHECK(report->has("host-count"));
}

// The one writer of each schema in schemas/. Each gives one line, with its line end.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/toolkit/checks.hpp"
#include "tputopo/toolkit/doctor.hpp"
#include "tputopo/topology.hpp"

TPUTOPO_BEGIN_NAMESPACE

std::string to_json(const Slice& slice);
std::string to_json(const Device& device);
/// `file` is the name that the object gives the report.
std::string to_json(const Report& report, std::string_view file);
/// The same for a file's report, which also has its `slices` and each finding's `related` places.
std::string to_json(const FileReport& report);
/// The same with the key `host`, for the snapshot that the findings were made from.
std::string to_json(const FileReport& report, const HostSnapshot& host);
std::string to_json(const HostSnapshot& host);
/// `shards` is what MeshLayout::shards() gave, if the object is to have them.
std::string to_json(const MeshLayout& layout, const std::vector<std::vector<int>>& shards = {});

/// A slice as a row of CSV, with the columns of csv_header().
std::string to_csv(const Slice& slice);
std::string csv_header();

/// One JSON object with every slice, and every usual spelling in lower case: a program can look a name up in
/// it with no parser of its own.
std::string lookup_table_json();

TPUTOPO_END_NAMESPACE

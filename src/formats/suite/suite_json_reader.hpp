#pragma once

#include "conformance/suite.hpp"
#include "support/files.hpp"
#include "value/json.hpp"

namespace cordon::formats {

/// What the names in a suite file refer to. It comes from the machine that the suite is run with.
struct SuiteSchema {
  struct Overload {
    const Action* action = nullptr;
    ModelSet fired_models = 0;  ///< These are the running models that have a rule for the action.
  };

  LabelTable& labels;                            ///< The reader adds the labels of the suite to it.
  std::multimap<std::string, Overload> actions;  ///< They are keyed by their full names.
  std::map<std::string, const Type*> field_types;
  std::vector<conformance::Observer> observers;
  conformance::AdapterConfig adapter_config;
};

/// A stored suite in JSON.
struct SuiteFile {
  /// Throws an Error unless `file` has the format of a suite, in a version that this release reads.
  explicit SuiteFile(const fs::path& file);

  /// Throws an Error that names the test and the step if the suite does not fit `schema`.
  conformance::Suite read_suite(const SuiteSchema& schema) const;

  fs::path path;
  Json json;
  std::string machine_name;
};

}  // namespace cordon::formats

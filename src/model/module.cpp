#include "model/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "model/annotation_errors.hpp"
#include "model/bthreads/bthread_model.hpp"
#include "model/crash_handler.hpp"
#include "model/precompiled_header.hpp"
#include "model/write_protection.hpp"
#include "process/subprocess.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace cordon::model {
namespace {

/// Wraps a module's model so that its instances recover from crashes, and adds the enums of the module to it.
class LoadedModel final : public Model {
 public:
  LoadedModel(const Model& model, std::vector<const Type*> enums)
      : model_(model), enums_(std::move(enums)), description_(model.get_description()) {
    description_.enums = enums_;
  }

  const ModelDescription& get_description() const override { return description_; }
  ModelInstance* create_instance(double rule_timeout_seconds) const override {
    return create_crash_safe_instance(model_, rule_timeout_seconds);
  }

 private:
  const Model& model_;
  std::vector<const Type*> enums_;
  ModelDescription description_;
};

std::string_view get_model_name(const std::shared_ptr<const Model>& model) { return model->get_description().name; }

/// Loads the shared object at `module_path`, and returns its registrations, the last one first.
std::vector<const Registration*> load_registrations(const fs::path& module_path) {
  // A module is never unloaded, since values point to its types until the process ends.
  void* handle = nullptr;
  try {
    run_with_crash_recovery(default_rule_timeout_seconds,
                            [&] { handle = open_protected_module(fs::absolute(module_path).c_str()); });
  } catch (const ModelFailure& failure) {
    throw Error(fmt::format("a global of the model {}", failure.what()));
  }
  if (handle == nullptr) {
    throw Error(fmt::format("cannot load the model: {}", dlerror()),
                "a model's module must hold every function that it calls; define them in the model or its headers");
  }
  const auto entry_function = reinterpret_cast<const Registration* (*)()>(dlsym(handle, module_entry_symbol));
  if (entry_function == nullptr) {
    throw Error(fmt::format("'{}' holds no model for this version of Cordon", module_path.string()),
                "include <cordon/model.hpp>, and build it again with -std=c++26 -freflection");
  }
  std::vector<const Registration*> registrations;
  for (const Registration* next = entry_function(); next != nullptr; next = next->previous)
    registrations.push_back(next);
  return registrations;
}

using BuildFunction = std::optional<fs::path> (*)(const CompileCommand&);

std::optional<fs::path> build_unconditionally(const CompileCommand& command) { return build_cached(command); }

/// Returns the module of the sources in `command`, or nothing if `build` gives nothing for one of its steps.
std::optional<fs::path> build_shared_object(CompileCommand command, BuildFunction build) {
  if (command.inputs.size() > 1) {
    CompileCommand object_command = command;
    object_command.trailing_flags = {"-c"};
    object_command.output_extension = ".o";
    for (fs::path& input : command.inputs) {
      object_command.inputs = {input};
      const std::optional<fs::path> object = build(object_command);
      if (!object) return {};
      input = *object;
    }
    command.prepare_acceleration = nullptr;
  }
  command.trailing_flags = {"-shared"};
  return build(command);
}

bool has_annotation(const fs::path& source) {
  std::string text = read_file(source);
  std::erase(text, ' ');
  return text.contains("[[=");
}

}  // namespace

fs::path get_header_directory() {
  const fs::path executable = fs::read_symlink("/proc/self/exe");
  fs::path installed_directory = executable.parent_path().parent_path() / "include";
  const bool is_in_build_tree = executable.string().starts_with(CORDON_BUILD_DIRECTORY "/");
  if (is_in_build_tree || !fs::exists(installed_directory / "cordon/model.hpp")) return CORDON_HEADER_DIRECTORY;
  return installed_directory;
}

CompileCommand make_model_command(const std::vector<fs::path>& sources, const std::vector<std::string>& flags) {
  // -Wfatal-errors is not used, since GCC gives the cause of a failed consteval call only in a second error.
  // Without -ftrapv, GCC folds a comparison such as `x + 1 > x` before the sanitizer can check it.
  CompileCommand command{
      .description = "the model",
      .compiler = get_compiler_command(sources.front()),
      .flags = {"-std=c++20", "-O2", "-pipe", "-fPIC", "-fvisibility=hidden", "-Werror=return-type", "-ftrapv",
                "-fsanitize=signed-integer-overflow", "-fsanitize-trap=signed-integer-overflow",
                "-D_GLIBCXX_ASSERTIONS", "-I", get_header_directory()},
      .inputs = sources,
      .output_extension = ".so",
      .prepare_acceleration = prepare_model_header,
      .check_diagnostics = reject_annotation_mistakes};
  command.flags.append_range(split_command_line(get_environment_variable("CXXFLAGS")));
  command.flags.append_range(flags);
  command.flags.emplace_back("-UNDEBUG");
  return command;
}

fs::path build_module(const std::vector<fs::path>& sources, const std::vector<std::string>& flags) {
  const CompileCommand plain_command = make_model_command(sources, flags);
  CompileCommand reflection_command = plain_command;
  reflection_command.flags.append_range(std::array{"-std=c++26", "-freflection"});
  if (std::ranges::any_of(sources, has_annotation))
    return *build_shared_object(query_gcc_version(plain_command) >= 16 ? reflection_command : plain_command,
                                build_unconditionally);

  // C++26 rejects some valid C++20, such as `std::ranges::find(names, "text")`, so a model without annotations gets
  // reflection only if it does not compile without it.
  for (const CompileCommand& command : {plain_command, reflection_command}) {
    if (const std::optional<fs::path> module_path = build_shared_object(command, find_cached)) return *module_path;
  }
  try {
    return *build_shared_object(plain_command, build_unconditionally);
  } catch (const Error&) {
    throw_if_interrupted();
    if (query_gcc_version(plain_command) < 16) throw;
  }
  return *build_shared_object(reflection_command, build_unconditionally);
}

Module load_module(const fs::path& module_path) {
  Module loaded;
  Models& models = loaded.models;
  const std::vector<const Registration*> registrations = load_registrations(module_path);
  std::vector<const Type*> enums;
  for (const Registration* registration : registrations) {
    if (registration->enum_type != nullptr) enums.push_back(registration->enum_type);
  }
  for (const Registration* registration : registrations) {
    if (registration->model != nullptr) models.push_back(std::make_shared<LoadedModel>(*registration->model, enums));
    if (registration->ranking.function != nullptr)
      loaded.rankings.insert(loaded.rankings.begin(), registration->ranking);
    if (const threads::Program* program = registration->threads)
      models.push_back(std::make_shared<BThreadModel>(*program, std::vector(std::from_range, program->threads)));
  }
  std::ranges::sort(models, {}, get_model_name);
  if (const auto duplicate = std::ranges::adjacent_find(models, {}, get_model_name); duplicate != models.end()) {
    throw Error(fmt::format("two models are named '{}'", get_model_name(*duplicate)),
                "register each struct once, by either its annotation or CORDON_MODEL");
  }
  return loaded;
}

}  // namespace cordon::model

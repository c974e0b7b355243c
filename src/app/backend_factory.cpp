#include "app/backend_factory.hpp"

#include "app/diagram_backend/diagram_backend.hpp"
#include "app/model_backend/model_backend.hpp"

namespace cordon::app {
std::unique_ptr<Backend> create_backend(CommandContext& command) {
  std::vector<fs::path> diagram_files = find_diagrams(command.options.project);
  if (diagram_files.empty()) return std::make_unique<ModelBackend>(command);
  return std::make_unique<DiagramBackend>(command, std::move(diagram_files));
}

}  // namespace cordon::app

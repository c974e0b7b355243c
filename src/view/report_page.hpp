#pragma once

#include "app/commands/backend.hpp"

namespace cordon::view {

/// Returns the viewer as one HTML file that shows the results of a run.
std::string render_report_page(const app::ReportPage& page);

}  // namespace cordon::view

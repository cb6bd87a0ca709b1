#include <iostream>

#include "cli/commands.hpp"

namespace droves::cli {

void inspect(const InspectArguments& arguments) {
  const ReportFormat format = arguments.json ? ReportFormat::json : ReportFormat::text;
  std::cout << droves::inspect(arguments.model.file, format, arguments.model.options);
}

}  // namespace droves::cli

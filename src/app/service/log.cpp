#include "app/service/log.h"

namespace drumlin::app {

LogLine with_problem(LogLine line, const Diagnostic& problem) {
  line.level =
      problem.severity == Severity::error ? LogLine::Level::error : LogLine::Level::warning;
  line.fields.emplace_back("code", problem.code);
  line.fields.emplace_back("problem", problem.message);
  if (!problem.next_step.empty()) line.fields.emplace_back("next_step", problem.next_step);
  return line;
}

Diagnostic current_problem() {
  try {
    throw;
  } catch (const Error& error) {
    return error.diagnostic();
  } catch (const std::exception& error) {
    return {"command.unexpected", error.what()};
  }
}

}  // namespace drumlin::app

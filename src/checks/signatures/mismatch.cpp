#include "checks/signatures/mismatch.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"

namespace strictmpi::checks {

Problem problem_of(const Difference& difference, const Text& source, const Text& destination) {
  const auto& [kind, element, offset, sent, received] = difference;
  switch (kind) {
    case Difference::Kind::kName:
      return problem::TypeAlias{element, sent, source, received, destination};
    case Difference::Kind::kByte:
      return problem::TypeByte{element, sent, source, received, destination};
    case Difference::Kind::kType:
      break;
  }
  return problem::TypeMismatch{element, sent, source, received, destination};
}

[[gnu::noinline]] std::optional<Problem> compare_signatures(const Buffer& from, const char* from_parameter,
                                                            const Buffer& to, const char* to_parameter) {
  const Count bytes = std::min(from.bytes(), to.bytes());
  if (bytes == 0 || pattern_of(*from.layout) == pattern_of(*to.layout)) return std::nullopt;

  auto& compared = singleton<HashMap<std::pair<Pattern, Pattern>, Differences>>();
  const std::pair patterns(pattern_of(*from.layout), pattern_of(*to.layout));
  if (!compared.contains(patterns))
    compared.try_emplace(patterns, Signature::of(*from.layout), Signature::of(*to.layout));
  const std::optional<Difference> difference = compared.at(patterns).within(bytes);
  if (!difference) return std::nullopt;
  return problem_of(*difference, phrase::in_parameter(from_parameter), phrase::in_parameter(to_parameter));
}

void signatures_match(const Buffer& from, const char* from_parameter, const Buffer& to, const char* to_parameter) {
  if (from.layout.get() == to.layout.get()) return;
  if (std::optional<Problem> problem = compare_signatures(from, from_parameter, to, to_parameter))
    report(std::move(*problem));
}

}  // namespace strictmpi::checks

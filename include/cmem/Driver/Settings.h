//===- Settings.h - .clang-tidy files and their flags -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_DRIVER_SETTINGS_H
#define CMEM_DRIVER_SETTINGS_H

#include "cmem/Checks/Options.h"
#include "cmem/Model/Finding.h"
#include <memory>

namespace cmem {

/// What the command line says. The names are clang-tidy's.
struct SettingsRequest {
  std::optional<std::string> Checks, WarningsAsErrors, HeaderFilter,
      ExcludeHeaderFilter;
  std::string Config, ConfigFile, LineFilter;
  std::vector<std::string> ExtraArgs, ExtraArgsBefore;
  std::optional<uint64_t> MaxTotal;
  bool IsStrict = false;
};

struct FileSettings {
  CheckOptions Options;
  std::string HeaderFilter, ExcludeHeaderFilter;
  std::vector<std::string> ExtraArgs, ExtraArgsBefore, RemovedArgs;
  /// All of the above as a .clang-tidy file.
  std::string Text;

  bool hasHeaderFilter() const {
    return HeaderFilter != ".*" || !ExcludeHeaderFilter.empty();
  }
  bool showsHeader(StringRef Path) const;
  void adjust(std::vector<std::string> &Arguments) const;
};

class Settings {
public:
  static Expected<Settings> create(const SettingsRequest &Request);
  Settings(Settings &&);
  ~Settings();

  /// \p File need not exist.
  Expected<const FileSettings &> forFile(StringRef File);
  bool hasLineFilter() const;
  /// As in clang-tidy, a finding passes a filter if it or any of its notes
  /// does.
  bool passesFilters(const Finding &F, const FileSettings &Own,
                     const Codebase &Code) const;

  /// On what has no effect, among the settings that were read so far.
  std::vector<std::string> takeWarnings();

private:
  bool passesLineFilter(const Location &Where) const;
  class Provider;
  explicit Settings(std::unique_ptr<Provider> Files);

  std::unique_ptr<Provider> Files;
  llvm::StringMap<FileSettings> ByDirectory;
};

} // namespace cmem

#endif // CMEM_DRIVER_SETTINGS_H

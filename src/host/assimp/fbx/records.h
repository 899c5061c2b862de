// The syntax of FBX, which is a tree of records in binary or in text.
#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// One value of a record, still as the file spells it. Asked for a kind that it is not, it gives zero or nothing.
struct FbxValue {
  std::string_view raw;
  bool binary = false;

  [[nodiscard]] std::string_view string() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;
  /// The number as Assimp rounds it. Stored checkpoints hash these bits.
  [[nodiscard]] float single() const;
  /// The items of an array.
  [[nodiscard]] std::vector<double> numbers() const;
};

struct FbxRecord {
  std::string_view name;
  std::vector<FbxValue> values;
  std::vector<FbxRecord> children;
  bool has_braces = false;  ///< It has a list of children, which may be empty.

  /// Both return an empty one if there is none.
  [[nodiscard]] FbxValue value(std::size_t index = 0) const;
  [[nodiscard]] const FbxRecord& child(std::string_view child_name) const;
};

struct FbxRecords {
  FbxRecord root;
  bool binary = false;
  std::uint32_t version = 0;
  std::list<std::string> swapped;  ///< The values of a big-endian file, spelled again as little-endian.
};

/// The records point into the bytes. Throws Error for a file that is cut short, or from before 2011.
FbxRecords parse_fbx(std::string_view bytes, const Import& import);

/// Writes records in the encoding of a file that was parsed, so that its values can be copied as they are.
class FbxWriter {
 public:
  explicit FbxWriter(const FbxRecords& source);

  /// These spell a value.
  [[nodiscard]] std::string integer(std::int32_t value) const;
  [[nodiscard]] std::string id(std::int64_t value) const;
  [[nodiscard]] std::string string(std::string_view text) const;
  [[nodiscard]] std::string array(const std::vector<double>& values) const;

  /// Writes a record with no children.
  void write(std::string_view name, const std::vector<std::string>& values);
  void copy(const FbxRecord& record);

  /// The records that are written between these two are the children of the one that is opened.
  void open(std::string_view name, const std::vector<std::string>& values = {});
  void close();

  [[nodiscard]] std::string finish();

 private:
  void begin(std::string_view name, std::span<const std::string_view> values, bool has_braces);
  void end_record(std::size_t start);

  bool binary_;
  std::size_t width_;
  std::string bytes_;
  std::vector<std::size_t> open_;  ///< Where each record that is still open starts.
};

}  // namespace cutrace

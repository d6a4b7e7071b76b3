#include "cubin/line_table.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cubin/byte_reader.h"

namespace gpuprofile::cubin {
namespace {

enum Opcode : uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};

enum ExtendedOpcode : uint8_t {
  end_sequence = 1,
  set_address = 2,
  inlined_call = 0x90,
  set_function_name = 0x91,
};

/// The compiler writes each byte outside ASCII as in C, such as \303.
std::string unescaped(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    const auto byte =
        path.size() >= 4 && path[0] == '\\' ? parse_natural(path.substr(1, 3), 8) : std::nullopt;
    plain += byte ? static_cast<char>(*byte) : path[0];
    path.remove_prefix(byte ? 4 : 1);
  }
  return plain;
}

}  // namespace

/// What the compiler wrote for one source file. Linking puts several one after another.
class LineTable::Program {
 public:
  Program(LineTable& table, std::string_view bytes) : table_(table), code_(bytes) {
    const auto version = code_.fixed<uint16_t>();
    if (version < 2 || version > 4) throw Malformed();
    ByteReader header(code_.take(code_.fixed<uint32_t>()));
    instruction_bytes_ = header.fixed<uint8_t>();
    header.take(version == 4 ? 2 : 1);
    line_base_ = header.fixed<int8_t>();
    line_range_ = header.fixed<uint8_t>();
    first_special_ = header.fixed<uint8_t>();
    if (line_range_ == 0 || first_special_ == 0) throw Malformed();
    operand_counts_ = header.take(first_special_ - 1);
    read_files(header);
    if (!header.empty()) strings_offset_ = header.fixed<uint32_t>();
    begin_sequence();
  }

  void run() {
    while (!code_.empty()) {
      const auto opcode = code_.fixed<uint8_t>();
      if (opcode < first_special_) {
        run_standard(opcode);
        continue;
      }
      advance((opcode - first_special_) / line_range_);
      row_.place.line += line_base_ + ((opcode - first_special_) % line_range_);
      rows_.push_back(row_);
    }
  }

 private:
  void read_files(ByteReader& header) {
    std::vector<std::string_view> folders{""};
    for (auto folder = header.text(); !folder.empty(); folder = header.text())
      folders.push_back(folder);
    for (auto name = header.text(); !name.empty(); name = header.text()) {
      const uint64_t folder = header.number();
      if (folder >= folders.size()) throw Malformed();
      SourceFile& file = table_.files_.emplace_back();
      if (folder != 0 && !name.starts_with('/')) file.path.append(folders[folder]).append("/");
      file.path = unescaped(file.path.append(name));
      file.modified_s = header.number();
      file.bytes = header.number();
      files_.push_back(&file);
    }
  }

  void run_standard(uint8_t opcode) {
    switch (opcode) {
      case extended:
        return run_extended(ByteReader(code_.take(code_.number())));
      case copy:
        return rows_.push_back(row_);
      case advance_pc:
        return advance(code_.number());
      case advance_line:
        row_.place.line += static_cast<uint32_t>(code_.number(true));
        return;
      case set_file:
        return choose_file(code_.number());
      case const_add_pc:
        return advance((UINT8_MAX - first_special_) / line_range_);
      case fixed_advance_pc:
        row_.offset += code_.fixed<uint16_t>();
        return;
      default:
        for (auto left = static_cast<uint8_t>(operand_counts_[opcode - 1]); left > 0; --left)
          code_.number();
    }
  }

  void run_extended(ByteReader operation) {
    // The compiler pads with operations of no length.
    if (operation.empty()) return;
    switch (operation.fixed<uint8_t>()) {
      case end_sequence:
        rows_.push_back({.offset = row_.offset});
        if (section_) table_.sequences_[{*section_, rows_.front().offset}] = std::move(rows_);
        return begin_sequence();
      case set_address:
        return relocate(operation);
      case inlined_call:
        row_.caller = operation.number();
        if (row_.caller > rows_.size()) throw Malformed();
        return name_function(operation.number());
      case set_function_name:
        return name_function(operation.number());
      default:
        return;
    }
  }

  /// Code that the linker dropped has no relocation.
  void relocate(ByteReader operand) {
    const DebugSections& sections = table_.sections_;
    const auto found = sections.relocations.find(operand.place() - sections.lines.data());
    if (found == sections.relocations.end()) return;
    section_ = found->second.section;
    row_.offset = found->second.offset + operand.fixed<uint64_t>();
  }

  void name_function(uint64_t offset) {
    row_.place.inlined =
        row_.caller == 0 ? ""
                         : ByteReader(table_.sections_.strings, strings_offset_ + offset).text();
  }

  void choose_file(uint64_t number) {
    row_.place.file = number - 1 < files_.size() ? files_[number - 1] : nullptr;
  }

  void advance(uint64_t instructions) { row_.offset += instructions * instruction_bytes_; }

  void begin_sequence() {
    rows_.clear();
    section_.reset();
    row_ = {.place = {.line = 1}};
    choose_file(1);
  }

  LineTable& table_;
  ByteReader code_;
  uint8_t instruction_bytes_ = 0;
  int8_t line_base_ = 0;
  uint8_t line_range_ = 0;
  uint8_t first_special_ = 0;
  std::string_view operand_counts_;
  std::vector<const SourceFile*> files_;
  uint64_t strings_offset_ = 0;

  std::optional<uint32_t> section_;
  Row row_;
  Sequence rows_;
};

LineTable::LineTable(DebugSections sections) : sections_(std::move(sections)) {
  for (ByteReader programs(sections_.lines); !programs.empty();)
    Program(*this, programs.take(programs.fixed<uint32_t>())).run();
  // One within a kernel is called "$kernel$function".
  for (const auto& [name, address] : sections_.functions)
    functions_[address] = std::string_view(name).substr(name.rfind('$') + 1);
}

std::string_view LineTable::function_at(std::string_view function, uint64_t offset) const {
  const auto start = sections_.functions.find(function);
  if (start == sections_.functions.end()) return function;
  const CodeAddress address{start->second.section, start->second.offset + offset};
  return std::prev(functions_.upper_bound(std::max(address, start->second)))->second;
}

std::vector<SourcePlace> LineTable::at(std::string_view function, uint64_t offset) const {
  const auto start = sections_.functions.find(function);
  if (start == sections_.functions.end()) return {};
  const CodeAddress address{start->second.section, start->second.offset + offset};
  const auto next = sequences_.upper_bound(address);
  if (next == sequences_.begin()) return {};
  const auto& [begins, rows] = *std::prev(next);
  if (begins.section != address.section) return {};
  const auto after = std::ranges::upper_bound(rows, address.offset, {}, &Row::offset);

  std::vector<SourcePlace> places;
  for (uint64_t number = after - rows.begin(); number != 0; number = rows[number - 1].caller) {
    const SourcePlace& place = rows[number - 1].place;
    if (place.file != nullptr && place.line != 0) places.push_back(place);
  }
  if (places.size() > max_depth) places.erase(places.begin() + 1, places.end() - (max_depth - 1));
  return places;
}

}  // namespace gpuprofile::cubin

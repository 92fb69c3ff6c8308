#include "plugin/commands/nonfinite.h"

#include "formatter/base/table.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {

Result<std::optional<NonfiniteCounter::Counts>> NonfiniteCounter::count(const Descriptor& tensor) {
  const DType::Kind kind = tensor.dtype->kind;
  if (kind == DType::Kind::boolean || kind == DType::Kind::signed_integer ||
      kind == DType::Kind::unsigned_integer)
    return Counts();
  if (!is_filter_) {
    if (tensor.library == "file" || !tensor.no_values_reason.empty()) return std::nullopt;
    if (tensor.device.kind == Device::Kind::cuda || tensor.byte_count() > budget_bytes_) {
      ++put_off_;
      return std::nullopt;
    }
    budget_bytes_ -= tensor.byte_count();
  }
  const DeviceAccess access = is_filter_ ? device_access(call_.arguments) : DeviceAccess::not_asked;
  const auto whole = check_has_values(tensor).and_then(
      [&] { return compute_statistics(call_.program, tensor, access, 1); });
  if (!whole && whole.error().kind == Error::Kind::interrupted) return failure(whole.error());
  if (!whole || whole->report.unreadable > 0) {
    ++unreadable_;
    return std::nullopt;
  }
  unsynced_ = unsynced_ || whole->report.unsynced;
  const int64_t copies = whole->report.copies();
  return Counts{whole->statistics.nans * copies, whole->statistics.infinities * copies};
}

Result<std::optional<Record>> NonfiniteCounter::cells(const Result<Descriptor>& tensor) {
  // A tensor that cannot be described keeps its row, which gives the reason.
  if (!tensor) return Record();
  const std::optional<Counts> counts = TRY(count(*tensor));
  checked_ += counts ? 1 : 0;
  const auto [nans, infinities] = counts.value_or(Counts());
  if (is_filter_ && nans + infinities == 0) return std::nullopt;
  Record record;
  for (const auto& [label, number] : {std::pair("nan", nans), std::pair("inf", infinities)})
    record.add(label, (counts ? Datum(number) : Datum())
                          .shown_as(number > 0 ? fmt::format("{} {}", label, number) : ""));
  return record;
}

Record NonfiniteCounter::nothing_found() const {
  return std::move(Record()
                       .words("no nan or inf in " + counted(checked_, "tensor"))
                       .add("tensors", Datum::list({}, "")));
}

Record NonfiniteCounter::footer() const {
  Record record;
  if (const int64_t unchecked = put_off_ + unreadable_; unchecked > 0) {
    record.words("\n<nan and inf are not counted in ")
        .add("unchecked", Datum(unchecked).shown_as(counted(unchecked, "tensor")))
        .words(put_off_ > 0 ? ": --nonfinite also reads those on a GPU, and beyond 1 GiB>"
                            : ", whose values cannot be read>");
  }
  return record.append(unsynced_record(unsynced_));
}

}  // namespace tensorpeek

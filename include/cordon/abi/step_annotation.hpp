#pragma once

namespace cordon {

/// An annotation is a packed String that follows a step's values. Its first character is one of these tags.
enum class StepAnnotation : char {
  Requirement = 'r',  ///< The name of the requirement follows.
  FreshHandle = 'h',  ///< The number of the new handle, a space, and the name of its type follow.
  Throws = 'x',       ///< The C++ type of the exception follows.
  Unchecked = 'u',
  UncheckedOutput = 'o',  ///< The index of the parameter follows.
  Requester = 'a',        ///< The name of a b-thread that requested the step follows.
  /// The key of an obligation follows, then `obligation_transfer_separator`, then the member that has the obligation
  /// in the next state. Without a member, the step discharges the obligation even if the next state has its key.
  Discharged = 'p',
};

/// The key of an obligation may be a group, `obligation_member_separator` and a member. A step may transfer an
/// obligation to another member of its group.
inline constexpr char obligation_member_separator = '/';
inline constexpr char obligation_transfer_separator = '>';

}  // namespace cordon

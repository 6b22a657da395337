//===- Moving.cpp - The words for moving a table --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"

namespace cmem {

std::string restrictParameter(const Variable &V, StringRef Element) {
  Element = Element.empty() ? V.Form.ElementType : Element;
  // Such a type has no name, or would have to be written around the
  // parameter's.
  Element = Element.contains('(') ? "T" : Element;
  std::string Rows;
  for (uint64_t Extent :
       llvm::drop_begin(V.Form.Extents, !V.Form.Extents.empty()))
    Rows += "[" + std::to_string(Extent) + "]";
  std::string Pointer = "*__restrict__ " + V.Identifier;
  return (Element.ends_with("*") ? Element + "const "
                                 : "const " + Element + " ")
             .str() +
         (Rows.empty() ? Pointer : "(" + Pointer + ")" + Rows);
}

std::string adviseMoving(const Variable &V, bool PrefersParameter,
                         StringRef Declaration) {
  if (V.Input == InputKind::OpenCL)
    return (V.Form.IsArgument
                ? "declare " + quote(V.Name)
                : "put " + quote(V.Name) + " in a buffer, and pass it") +
           " as 'const __global " + V.Form.ElementType +
           " *restrict'; use an image if you need filtering, clamping or 2-D "
           "locality";
  if (V.Input == InputKind::Numba)
    return "Numba puts each global array that a function names in constant "
           "memory, once for each function; "
           "copy this one with cuda.to_device, and pass it as an argument";
  if (V.Input == InputKind::Ir)
    return "move " + quote(V.Name) +
           " to global memory, or pass it to the kernel as an array";
  std::string Parameter = quote(restrictParameter(V));
  if (!V.isUsers())
    return quote(V.Name) +
           " is a library's: copy it to global memory, and pass it as " +
           Parameter;
  return "move " + quote(V.Name) + " to global memory: " +
         (PrefersParameter ? "allocate it and pass it as " + Parameter +
                                 ", or declare it " + Declaration.str()
                           : "declare it " + Declaration.str() +
                                 ", or pass it as " + Parameter);
}

} // namespace cmem

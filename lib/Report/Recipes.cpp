//===- Recipes.cpp - Each cure as code for one table ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recipes.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FormatVariadic.h"

namespace cmem {

/// The most static shared memory of a block, and the most texels in one row of
/// a 1-D array, in one row of a 2-D array, and in one column, on every GPU.
constexpr uint64_t SharedBytes = 49152, TextureWidth = 131072,
                   TextureHeight = 65536;

namespace {

/// The pieces that the recipes share.
struct Parts {
  explicit Parts(const Variable &V);

  /// \p Body must set `out[t]` where `t < count`.
  std::string kernel(const Twine &Parameter, const Twine &Body) const;
  std::string launch(const Twine &Argument) const;

  std::string Name, Element;
  /// An alias, if the element's type cannot stand before a declarator.
  std::string Prologue;
  /// "[12][4]", "[4]", and "[index[2 * t]][index[2 * t + 1]]".
  std::string Extents, RowExtents, Subscripts;
  SmallVector<std::string> Indices;
  uint64_t Elements = 1;
};

} // namespace

Parts::Parts(const Variable &V)
    : Name(V.Identifier), Element(V.Form.ElementType) {
  if (StringRef(Element).find_first_of("*(") != StringRef::npos) {
    Prologue = "using " + Name + "_element = " + Element + ";\n";
    Element = Name + "_element";
  }
  size_t Rank = V.Form.Extents.size();
  for (auto [Axis, Extent] : llvm::enumerate(V.Form.Extents)) {
    Extents += "[" + std::to_string(Extent) + "]";
    RowExtents += Axis ? "[" + std::to_string(Extent) + "]" : "";
    Indices.push_back(
        Rank == 1 ? "index[t]"
                  : "index[" + std::to_string(Rank) + " * t" +
                        (Axis ? " + " + std::to_string(Axis) : "") + "]");
    Subscripts += "[" + Indices.back() + "]";
    Elements *= Extent;
  }
}

std::string Parts::kernel(const Twine &Parameter, const Twine &Body) const {
  return ("__global__ void read_" + Name + "(" + Parameter +
          "const int *index, " + Element +
          " *out, int count) {\n  int t = blockIdx.x * blockDim.x + "
          "threadIdx.x;\n" +
          Body + "}\n\n")
      .str();
}

std::string Parts::launch(const Twine &Argument) const {
  return ("// Launch.\nvoid launch_" + Name + "(const int *index, " + Element +
          " *out, int count) {\n  read_" + Name +
          "<<<(count + 255) / 256, 256>>>(" + Argument +
          "index, out, count);\n}\n")
      .str();
}

static std::string withParameter(const Variable &V, const Parts &P) {
  std::string Buffer = P.Name + "_buffer";
  bool IsArray = !P.Extents.empty();
  return llvm::formatv(R"(// Declaration.
static {0} {1};

// Upload, in place of cudaMemcpyToSymbol or of an initialiser.
cudaError_t upload_{2}(const void *values, size_t bytes = sizeof({0}{4})) {{
  cudaFree({3});
  if (cudaError_t error = cudaMalloc(&{3}, bytes))
    return error;
  return cudaMemcpy({3}, values, bytes, cudaMemcpyHostToDevice);
}

// Read: give your kernel this first parameter. {5}
)",
                       P.Element,
                       P.RowExtents.empty()
                           ? "*" + Buffer
                           : "(*" + Buffer + ")" + P.RowExtents,
                       P.Name, Buffer, P.Extents,
                       IsArray ? "Its subscripts stay as they are."
                               : "It is now a pointer.")
             .str() +
         P.kernel(
             restrictParameter(V, P.Element) + ", ",
             "  if (t < count)\n    out[t] = " + Twine(IsArray ? "" : "*") +
                 P.Name + P.Subscripts + ";\n") +
         P.launch(Buffer + ", ");
}

static std::string withTexture(const Variable &V, const Parts &P) {
  uint64_t Width = V.Form.Extents.back(), Height = P.Elements / Width;
  // All but the last subscript choose the row.
  std::string Row;
  for (auto [Index, Extent] :
       llvm::zip(llvm::drop_end(P.Indices), V.Form.Extents))
    Row = Row.empty() ? Index
                      : "(" + Row + " * " + std::to_string(Extent) + " + " +
                            Index + ")";
  std::string Fetch = (Row.empty() ? "tex1D<" : "tex2D<") + P.Element + ">(" +
                      P.Name + ", " + P.Indices.back() + " + 0.5f" +
                      (Row.empty() ? "" : ", " + Row + " + 0.5f") + ")";
  return llvm::formatv(
             R"(// Declaration.
static cudaArray_t {1}_array;
static cudaTextureObject_t {1}_texture;

// Upload, in place of cudaMemcpyToSymbol or of an initialiser.
cudaError_t upload_{1}(const void *values) {{
  if (!{1}_array) {{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<{0}>();
    if (cudaError_t error = cudaMallocArray(&{1}_array, &format, {2}, {3}))
      return error;
    cudaResourceDesc resource = {{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = {1}_array;
    cudaTextureDesc sampling = {{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModePoint;{5}
    if (cudaError_t error = cudaCreateTextureObject(&{1}_texture, &resource, &sampling, nullptr))
      return error;
  }
  size_t row = {2} * sizeof({0});
  return cudaMemcpy2DToArray({1}_array, 0, 0, values, row, row, {4}, cudaMemcpyHostToDevice);
}

// Read: give your kernel this first parameter, and fetch in place of each subscript.
)",
             P.Element, P.Name, Width, Row.empty() ? 0 : Height, Height,
             StringRef(P.Element).starts_with("float")
                 ? " // cudaFilterModeLinear interpolates, with 8-bit weights."
                 : "")
             .str() +
         P.kernel("cudaTextureObject_t " + P.Name + ", ",
                  "  if (t < count)\n    out[t] = " + Fetch + ";\n") +
         P.launch(P.Name + "_texture, ");
}

static std::string withSharedCopy(const Variable &V, const Parts &P) {
  std::string Word =
      V.Form.HasLdg
          ? "__ldg((const " + P.Element + " *)" + P.Name + "_global + i)"
          : "((const " + P.Element + " *)" + P.Name + "_global)[i]";
  return llvm::formatv(R"(// Declaration.
__device__ {0} {1}_global{2};

// Upload, unless it has an initialiser.
cudaError_t upload_{1}(const void *values) {{
  return cudaMemcpyToSymbol({1}_global, values, sizeof {1}_global);
}

// Read: every thread of a block must reach the copy. The subscripts stay as they are.
)",
                       P.Element, P.Name, P.Extents)
             .str() +
         P.kernel("", llvm::formatv(R"(  __shared__ {0} {1}{2};
  int first = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (int i = first; i < {3}; i += blockDim.x * blockDim.y * blockDim.z)
    (({0} *){1})[i] = {4};
  __syncthreads();
  if (t < count)
    out[t] = {1}{5};
)",
                                    P.Element, P.Name, P.Extents, P.Elements,
                                    Word, P.Subscripts)) +
         P.launch("");
}

std::vector<Recipe> recipesFor(const Variable &V) {
  Parts P(V);
  StringRef Type = V.Form.ElementType;
  std::string General =
      V.Input != InputKind::Cuda ? "its declaration is not CUDA source"
      : Type.contains("(unnamed") || Type.contains("(anonymous")
          ? "its type has no name"
      : V.Form.Extents.size() != V.Form.Dimensions || !P.Elements
          ? "its size is not known"
          : "";
  auto Make = [&](StringRef Title, auto Write, const std::string &Obstacle) {
    std::string Why = General.empty() ? Obstacle : General;
    return Recipe{Title, Why.empty() ? P.Prologue + Write(V, P) : "", Why};
  };
  bool IsArray = !V.Form.Extents.empty();
  return {Make("A const __restrict__ parameter", withParameter, ""),
          Make("A texture object", withTexture,
               !IsArray ? "it is no array"
               : !V.Form.FitsTexture
                   ? "textures have no element of type " + quote(Type)
               : V.Form.Extents.back() > TextureWidth ||
                       P.Elements > V.Form.Extents.back() * TextureHeight
                   ? "it is too large for one"
                   : ""),
          Make("A copy in shared memory", withSharedCopy,
               !IsArray          ? "it is no array"
               : !V.Form.IsPlain ? quote(Type) + " has a constructor"
               : V.Bytes > SharedBytes
                   ? "it exceeds the " + counted(SharedBytes, "byte") +
                         " of a block"
                   : "")};
}

} // namespace cmem

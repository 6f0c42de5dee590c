#pragma once

// Tensors on disk. What cannot be read or written is a Failure at `range`.

#include "base/source.h"
#include "run/array.h"

namespace slanglens::run {

/// The tensor of a .npy file, or the one called `name` in a .npz or .safetensors file. It comes in C order.
/// Without `wantsData`, only its header is read.
Array readTensor(const std::string& path, const std::string& name, const SourceRange& range, bool wantsData = true);
/// The names in a .npz or .safetensors file.
std::vector<std::string> tensorNames(const std::string& path, const SourceRange& range);

/// NumPy has no bfloat16, so that is written as float32.
void writeNpy(const std::string& path, const View& view, const SourceRange& range);

} // namespace slanglens::run

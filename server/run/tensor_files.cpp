#include "run/tensor_files.h"

#include "platform/files.h"
#include "platform/memory.h"
#include "run/failure.h"
#include "run/zip.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <system_error>

namespace slanglens::run {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";
/// By Scalar.
constexpr std::string_view npyCodes[] = {"b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "", "f4", "f8"};
constexpr std::string_view safetensorsCodes[] = {"BOOL", "I8",  "U8",  "I16",  "U16", "I32", "U32",
                                                 "I64",  "U64", "F16", "BF16", "F32", "F64"};
constexpr std::string_view npyExtension = ".npy";
constexpr size_t maxRank = 32;
constexpr uint64_t maxNpyHeaderBytes = 1 << 17;

std::optional<Scalar> scalarWithCode(std::span<const std::string_view> codes, std::string_view code) {
    const auto found = std::ranges::find(codes, code);
    if (code.empty() || found == codes.end())
        return std::nullopt;
    return static_cast<Scalar>(found - codes.begin());
}

/// What follows `'key':` in the Python dictionary that heads a .npy file.
std::string_view npyField(std::string_view header, std::string_view key) {
    const size_t start = header.find_first_not_of(" :", header.find(':', header.find(key)));
    return header.substr(std::min(start, header.size()));
}

class TensorFile {
public:
    TensorFile(const std::string& path, const SourceRange& range, bool wantsData)
        : path_(path), range_(range), wantsData_(wantsData) {
        try {
            bytes_ = file_.emplace(path).bytes();
        } catch (const std::system_error& error) {
            reject(error.code().message());
        }
    }

    Array read(const std::string& name) const {
        if (bytes_.starts_with(npyMagic))
            return npy(bytes_, bytes_.size());
        const std::vector<std::string> known = names();
        if (std::ranges::find(known, name) == known.end())
            reject(concat("it has no '", name, "', only ",
                          join(known, ", ", [](auto& each) { return '\'' + each + '\''; })));
        return isZip() ? npzMember(name) : safetensor(name);
    }

    std::vector<std::string> names() const {
        if (bytes_.starts_with(npyMagic))
            reject("a .npy file holds one tensor with no name; write 'name = load(...)'");
        std::vector<std::string> found;
        if (isZip()) {
            for (const ZipMember& member : zipMembers())
                found.push_back(member.name.substr(0, member.name.size() - npyExtension.size()));
            return found;
        }
        const nlohmann::json header = safetensorsHeader();
        for (const auto& entry : header.items())
            if (entry.key() != "__metadata__")
                found.push_back(entry.key());
        return found;
    }

private:
    [[noreturn]] void reject(std::string_view reason) const {
        fail(Code::UnreadableFile, range_, "cannot load '", path_, "': ", reason);
    }

    std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t count) const {
        if (offset > bytes.size() || count > bytes.size() - offset)
            reject("the file is cut short");
        return bytes.substr(offset, count);
    }

    /// `size` is that of the data, of which a look at the header alone may have only the start.
    Array arrayFrom(std::string_view data, uint64_t size, Scalar scalar, const Shape& shape) const {
        if (shape.size() > maxRank || elementCount(shape) > size / byteSize(scalar))
            reject(concat("the file is cut short: its shape is ", showShape(shape), ", with ", counted(size, "byte"),
                          " of data"));
        Array array(scalar, shape, wantsData_);
        std::copy_n(reinterpret_cast<const std::byte*>(data.data()), array.bytes.size(), array.data);
        return array;
    }

    Shape npyShape(std::string_view field) const {
        if (!field.starts_with('(') || field.find(')') == std::string_view::npos)
            reject("its header has no shape");
        Shape shape;
        for (size_t at = 1; field[at = field.find_first_not_of(" ,L", at)] != ')';) {
            const auto [end, error] = std::from_chars(&field[at], field.data() + field.size(), shape.emplace_back());
            if (error != std::errc())
                reject("its header has a malformed shape");
            at = static_cast<size_t>(end - field.data());
        }
        return shape;
    }

    Array npy(std::string_view bytes, uint64_t size) const {
        const size_t lengthBytes = slice(bytes, npyMagic.size(), 1)[0] == 1 ? 2 : 4;
        const std::string_view header = slice(bytes, 8 + lengthBytes, littleEndian(slice(bytes, 8, lengthBytes)));
        const std::string_view field = npyField(header, "descr");
        if (field.size() < 4 || (field[0] != '\'' && field[0] != '"'))
            reject("it holds records or has no element type; save each field as an array of numbers");
        const std::string_view description = field.substr(1, field.find(field[0], 2) - 1);
        const std::optional<Scalar> scalar = scalarWithCode(npyCodes, description.substr(1));
        if (!scalar)
            reject(concat("its elements are of type '", description, "'; only numbers and bools can be loaded"));

        Shape shape = npyShape(npyField(header, "shape"));
        const bool isFortran = npyField(header, "fortran_order").starts_with("True");
        if (isFortran)
            std::ranges::reverse(shape);
        const size_t dataStart = 8 + lengthBytes + header.size();
        Array array = arrayFrom(bytes.substr(dataStart), size - dataStart, *scalar, shape);
        if (description[0] == '>')
            for (size_t at = 0; at < array.bytes.size(); at += byteSize(*scalar))
                std::reverse(array.data + at, array.data + at + byteSize(*scalar));
        if (!isFortran)
            return array;
        std::ranges::reverse(array.shape);
        std::ranges::reverse(array.strides);
        return inCOrder(std::move(array));
    }

    bool isZip() const { return bytes_.starts_with("PK") && (bytes_.size() <= 8 || bytes_[8] != '{'); }

    std::vector<ZipMember> zipMembers() const {
        std::optional<std::vector<ZipMember>> members = listZip(bytes_);
        if (!members)
            reject("the archive is damaged or cut short");
        if (std::erase_if(*members, [](const ZipMember& member) { return !member.name.ends_with(npyExtension); }) !=
                0 &&
            members->empty())
            reject("the archive holds no .npy file; what torch.save writes is a pickle, so use numpy.savez or "
                   "safetensors");
        return std::move(*members);
    }

    Array npzMember(const std::string& name) const {
        const std::vector<ZipMember> members = zipMembers();
        const ZipMember& member = *std::ranges::find(members, concat(name, npyExtension), &ZipMember::name);
        std::vector<std::byte> room;
        const std::optional<std::string_view> bytes =
            member.extract(wantsData_ ? member.size : std::min(member.size, maxNpyHeaderBytes), room);
        if (!bytes || !bytes->starts_with(npyMagic))
            reject(concat("'", name, "' is damaged"));
        return npy(*bytes, member.size);
    }

    std::string_view safetensorsHeaderText() const {
        if (bytes_.size() <= 8 || bytes_[8] != '{')
            reject("it is not a .npy, .npz or .safetensors file");
        return slice(bytes_, 8, littleEndian(slice(bytes_, 0, 8)));
    }

    nlohmann::json safetensorsHeader() const {
        nlohmann::json header = nlohmann::json::parse(safetensorsHeaderText(), nullptr, false);
        if (!header.is_object())
            reject("its header is malformed");
        return header;
    }

    Array safetensor(const std::string& name) const {
        try {
            const nlohmann::json header = safetensorsHeader();
            const nlohmann::json& entry = header.at(name);
            const std::string code = entry.at("dtype");
            const std::optional<Scalar> scalar = scalarWithCode(safetensorsCodes, code);
            if (!scalar)
                reject(concat("the elements of '", name, "' are of type ", code, ", which cannot be loaded"));
            const std::string_view data = bytes_.substr(8 + safetensorsHeaderText().size());
            const uint64_t begin = entry.at("data_offsets").at(0);
            const uint64_t end = entry.at("data_offsets").at(1);
            return arrayFrom(slice(data, begin, end - begin), end - begin, *scalar, entry.at("shape"));
        } catch (const nlohmann::json::exception&) {
            reject("its header is malformed");
        }
    }

    const std::string& path_;
    const SourceRange& range_;
    bool wantsData_;
    std::optional<platform::MappedFile> file_;
    std::string_view bytes_;
};

std::string npyHeader(const View& view) {
    const std::string shape = join(view.shape, ", ", [](uint64_t size) { return size; });
    std::string fields =
        concat("{'descr': '", byteSize(view.scalar) == 1 ? '|' : '<', npyCodes[static_cast<int>(view.scalar)],
               "', 'fortran_order': False, 'shape': (", shape, view.shape.size() == 1 ? "," : "", "), }");
    constexpr size_t preambleBytes = 10;
    constexpr size_t alignment = 64;
    fields.append(alignment - 1 - (preambleBytes + fields.size()) % alignment, ' ') += '\n';
    return concat(npyMagic, '\1', '\0', static_cast<char>(fields.size()), static_cast<char>(fields.size() >> 8),
                  fields);
}

} // namespace

Array readTensor(const std::string& path, const std::string& name, const SourceRange& range, bool wantsData) {
    return TensorFile(path, range, wantsData).read(name);
}

std::vector<std::string> tensorNames(const std::string& path, const SourceRange& range) {
    return TensorFile(path, range, false).names();
}

void writeNpy(const std::string& path, const View& view, const SourceRange& range) {
    if (view.scalar == Scalar::BF16 || !view.isContiguous())
        return writeNpy(path, contiguousCopy(view, view.scalar == Scalar::BF16 ? Scalar::F32 : view.scalar), range);
    const std::string header = npyHeader(view);
    const std::string_view pieces[] = {
        header, {reinterpret_cast<const char*>(view.data), view.count() * byteSize(view.scalar)}};
    if (const std::string problem = platform::replaceFile(path, pieces); !problem.empty())
        fail(Code::UnwritableFile, range, "cannot write '", path, "': ", problem);
}

} // namespace slanglens::run

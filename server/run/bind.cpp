#include "run/bind.h"

#include "run/failure.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace slanglens::run {

using ir::TypeKind;

namespace {

template <class Record>
void writeRecord(std::byte* target, const Record& record) {
    std::memcpy(target, &record, sizeof record);
}

bool isLoad(const Value& value) {
    return value.kind == ValueKind::Method ? isLoad(value.items[0])
                                           : value.kind == ValueKind::Call && value.text == "load";
}

/// The elements of a tensor, buffer or pointer. Its shape and strides are those of whole elements.
struct Elements {
    Array array;
    /// As in Binding::givenForms.
    std::optional<std::pair<Scalar, Shape>> givenForm;
};

class Binder {
public:
    Binder(const ir::Module& module, const ValueContext& context, Binding& binding)
        : module_(module), context_(context), binding_(binding) {}

    ir::Bytes argument(const Argument& argument, const Value* value) {
        ir::Bytes bytes(module_[argument.type].size);
        if (value)
            write(argument.type, *value, argument.name, bytes.data());
        if (argument.direction == ir::Direction::In)
            return bytes;
        ir::Bytes pointer(sizeof(uint64_t));
        writeRecord(pointer.data(), allocate({argument.name, std::move(bytes)}));
        return pointer;
    }

    Elements elements(const ir::Type& container, const Value& value, const std::string& name) {
        if (value.kind == ValueKind::Tuple)
            failLaunch(value.range, "'", name, "' is not differentiable, so it takes one value and no gradient");
        if (!isNumeric(module_, container.element))
            return {structElements(container, value, name)};
        const Leaf leaf = leavesOf(module_, container.element)[0];
        if (container.kind == TypeKind::Tensor && module_[container.element].kind != TypeKind::Array)
            return {tensorElements(leaf, value, name)};
        if (container.kind == TypeKind::Buffer && leaf.scalar == Scalar::U8 && leaf.shape.empty() && isLoad(value))
            return rawBytes(value, name);

        Array given = evaluate(value, leaf.scalar, name, context_);
        const Shape shape = outerShape(given, leaf, value, name);
        std::pair givenForm(given.scalar, given.shape);
        if (elementCount(leaf.shape) * byteSize(leaf.scalar) == module_[container.element].size)
            return {asElements(inCOrder(std::move(given)), container.element, shape), std::move(givenForm)};
        Array array = blankElements(container.element, shape, name, value.range, !context_.isDry);
        copyElements(given, leaf.within(array));
        array.isUnwritten = given.isUnwritten;
        return {std::move(array)};
    }

private:
    uint64_t allocate(ir::Allocation allocation) {
        binding_.memory.push_back(std::move(allocation));
        return ir::portableAddress(binding_.memory.size() - 1, 0);
    }

    void write(ir::TypeId id, const Value& value, const std::string& name, std::byte* target) {
        id = unwrapped(module_, id);
        const ir::Type& type = module_[id];
        if (isContainer(type))
            writeContainer(type, value, name, target);
        else if (isNumeric(module_, id))
            writeNumbers(leavesOf(module_, id)[0], value, name, target);
        else if (type.role == ir::StructRole::DiffTensor)
            writeDiffTensor(id, value, name, target);
        else if (type.role == ir::StructRole::Pair)
            writePair(type, value, name, target);
        else if (type.kind == TypeKind::Struct && value.kind == ValueKind::Struct)
            writeFields(type, value, name, target);
        else if (type.kind == TypeKind::Struct || type.kind == TypeKind::Array)
            writeInOrder(id, value, name, target);
        else
            fail(Code::Unsupported, value.range, "'", name, "' has a type that a launch cannot supply");
    }

    void writeNumbers(const Leaf& leaf, const Value& value, const std::string& name, std::byte* target) const {
        const Array given = evaluate(value, leaf.scalar, name, context_);
        if (given.shape != leaf.shape && !(leaf.shape.empty() && isLoad(value) && given.count() == 1))
            failLaunch(value.range, "'", name, "' is ", describe(leaf.shape), ", but is given ", describe(given.shape));
        copyElements(given, leaf.within({.data = target}));
    }

    static std::string describe(const Shape& shape) {
        return shape.empty() ? "a single number" : "numbers of shape " + showShape(shape);
    }

    void requireFields(const ir::Type& type, const Value& value, const std::string& name) const {
        std::vector<std::string> known;
        for (const ir::Field& field : type.fields)
            known.push_back(field.name);
        requireKnownLabels(value, known, name, "field");
    }

    void writeFields(const ir::Type& type, const Value& value, const std::string& name, std::byte* target) {
        requireFields(type, value, name);
        for (const ir::Field& field : type.fields)
            if (const Value* given = value.find(field.name))
                write(field.type, *given, concat(name, '.', field.name), target + field.offset);
    }

    void writeInOrder(ir::TypeId id, const Value& value, const std::string& name, std::byte* target) {
        const ir::Type& type = module_[id];
        const uint32_t count = module_.memberCount(id);
        const bool isStruct = type.kind == TypeKind::Struct;
        if (value.kind != (isStruct ? ValueKind::Tuple : ValueKind::List) || value.items.size() != count) {
            if (!isStruct)
                failLaunch(value.range, "'", name, "' is an array, so it takes a [list] of ", counted(count, "value"));
            failLaunch(value.range, "'", name, "' is a '", type.name, "', so it takes {",
                       join(type.fields, ", ", [](const ir::Field& field) { return field.name + " = ..."; }), "}");
        }
        for (uint32_t i = 0; i < count; ++i)
            write(module_.memberType(id, i), value.items[i],
                  concat(name, '.', isStruct ? type.fields[i].name : concat(i)), target + module_.memberOffset(id, i));
    }

    /// The primal, and the gradient if there is one.
    static std::pair<const Value&, const Value*> split(const Value& value, const std::string& name) {
        if (value.kind != ValueKind::Tuple)
            return {value, nullptr};
        if (value.items.size() != 2)
            failLaunch(value.range, "'", name, "' takes a value, or a pair '(primal, gradient)'");
        return {value.items[0], &value.items[1]};
    }

    void writePair(const ir::Type& type, const Value& value, const std::string& name, std::byte* target) {
        const auto [primal, gradient] = split(value, name);
        write(type.fields[0].type, primal, name, target + type.fields[0].offset);
        if (gradient)
            write(type.fields[1].type, *gradient, concat(name, gradientSuffix), target + type.fields[1].offset);
    }

    void writeDiffTensor(ir::TypeId id, const Value& value, const std::string& name, std::byte* target) {
        const auto [primal, gradient] = split(value, name);
        const auto writePart = [&](uint32_t part, const Value& given, const std::string& partName) {
            const auto [offset, type] = diffTensorPart(module_, id, part);
            return writeContainer(module_[type], given, partName, target + offset);
        };
        const Shape shape = writePart(0, primal, name);
        if (!gradient)
            binding_.unmentioned.insert(binding_.memory.size());
        const Shape gradientShape =
            writePart(1, gradient ? *gradient : callValue("zeros", shape, value.range), concat(name, gradientSuffix));
        if (gradientShape != shape)
            failLaunch(value.range, "'", name, "' has the shape ", showShape(shape), ", but its gradient has ",
                       showShape(gradientShape));
    }

    Shape writeContainer(const ir::Type& type, const Value& value, const std::string& name, std::byte* target) {
        auto [array, givenForm] = elements(type, value, name);
        if (context_.isDry)
            requireMemory(array.byteCount, std::exchange(byteCount_, byteCount_ + array.byteCount), name, value.range);
        if (givenForm && type.kind != TypeKind::Tensor)
            binding_.givenForms.emplace(binding_.memory.size(), std::move(*givenForm));
        const uint64_t address = allocate({name, std::move(array.bytes), array.isUnwritten});
        if (type.kind == TypeKind::Tensor)
            writeRecord(target, tensorRecord(address, array, name, value.range));
        else if (type.kind == TypeKind::Buffer)
            writeRecord(target, ir::BufferRecord{address, array.count()});
        else
            writeRecord(target, address);
        return array.shape;
    }

    static ir::TensorRecord tensorRecord(uint64_t address, const View& view, const std::string& name,
                                         const SourceRange& range) {
        if (view.shape.size() > ir::maxTensorRank)
            failLaunch(range, "'", name, "' is given ", view.shape.size(), " dimensions, but a tensor has at most ",
                       ir::maxTensorRank);
        ir::TensorRecord record{.data = address, .rank = static_cast<uint32_t>(view.shape.size())};
        for (uint32_t axis = 0; axis < record.rank; ++axis) {
            if (view.shape[axis] > UINT32_MAX)
                failLaunch(range, "dimension ", axis, " of '", name, "' is past the largest size, ", UINT32_MAX);
            record.sizes[axis] = static_cast<uint32_t>(view.shape[axis]);
            record.strides[axis] = view.strides[axis];
        }
        return record;
    }

    /// Unlike other elements, these keep their strides, and a vector's dimension stays in the shape.
    Array tensorElements(const Leaf& leaf, const Value& value, const std::string& name) const {
        if (value.isNumber())
            failLaunch(value.range, "'", name, "' is a tensor, so it takes a [list] or a call such as 'zeros(4)'");
        Array array = evaluate(value, leaf.scalar, name, context_);
        if (leaf.shape.empty())
            return array;
        requireTrailing(array, leaf, value, name);
        if (array.strides.back() != byteSize(leaf.scalar) && leaf.shape[0] > 1)
            failLaunch(value.range, "the last dimension of '", name, "' holds its vectors, so it cannot be transposed");
        return array;
    }

    static void requireTrailing(const View& given, const Leaf& leaf, const Value& value, const std::string& name) {
        const size_t rank = leaf.shape.size();
        if (given.shape.size() >= rank && std::ranges::equal(std::span(given.shape).last(rank), leaf.shape))
            return;
        if (rank > 1 || given.shape.empty())
            failLaunch(value.range, "each element of '", name, "' has the shape ", showShape(leaf.shape),
                       ", so the last dimensions must be those; it is given ", describe(given.shape));
        failLaunch(value.range, "each element of '", name, "' has ", counted(leaf.shape[0], "component"),
                   ", so its last dimension must be ", leaf.shape[0], ", but dimension ", given.shape.size() - 1,
                   " of ", showShape(given.shape), " is ", given.shape.back());
    }

    /// A file may also hold a buffer's elements flattened, whole or one to a row.
    static Shape outerShape(const View& given, const Leaf& leaf, const Value& value, const std::string& name) {
        const uint64_t each = std::max<uint64_t>(elementCount(leaf.shape), 1);
        const bool isFlattened = given.shape.size() == 1 || (given.shape.size() == 2 && given.shape[1] == each);
        if (isLoad(value) && isFlattened && given.count() % each == 0)
            return {given.count() / each};
        requireTrailing(given, leaf, value, name);
        return {given.shape.begin(), given.shape.end() - static_cast<std::ptrdiff_t>(leaf.shape.size())};
    }

    /// Takes an array in C order that has just the bytes of such elements.
    Array asElements(Array array, ir::TypeId element, Shape shape) const {
        shape.push_back(module_[element].size);
        array.scalar = Scalar::U8;
        array.setShape(std::move(shape));
        array.shape.pop_back();
        array.strides.pop_back();
        return array;
    }

    Array blankElements(ir::TypeId element, const Shape& shape, const std::string& name, const SourceRange& range,
                        bool hasData) const {
        const Shape bytes = {elementCount(shape), module_[element].size};
        requireMemory(elementCount(bytes), 0, name, range);
        return asElements({Scalar::U8, bytes, hasData}, element, shape);
    }

    Elements rawBytes(const Value& value, const std::string& name) const {
        Array array = inCOrder(evaluate(value, Scalar::U8, name, {context_.folder, FileTypes::Keep, context_.isDry}));
        std::pair givenForm(array.scalar, array.shape);
        array.scalar = Scalar::U8;
        array.setShape({array.byteCount});
        return {std::move(array), std::move(givenForm)};
    }

    Array structElements(const ir::Type& container, const Value& value, const std::string& name) {
        const uint32_t size = module_[container.element].size;
        if (takesShape(value))
            return generatedStructs(container.element, value, name);
        if (isLoad(value)) {
            Array raw = rawBytes(value, name).array;
            if (size == 0 || raw.count() % size != 0 || !isPlainData(module_, container.element))
                failLaunch(value.range, "each element of '", name, "' takes ", counted(size, "byte"),
                           ", but the file has ", raw.count());
            const Shape shape = {raw.count() / size};
            return asElements(std::move(raw), container.element, shape);
        }
        const std::span items = value.kind == ValueKind::List ? std::span(value.items) : std::span(&value, 1);
        Array array = blankElements(container.element, {items.size()}, name, value.range, true);
        for (size_t i = 0; i < items.size(); ++i)
            write(container.element, items[i], concat(name, '.', i), array.address(i));
        return array;
    }

    /// Each field is filled as the call says, but random values go to floating-point fields alone.
    Array generatedStructs(ir::TypeId element, const Value& call, const std::string& name) const {
        Array array = blankElements(element, shapeArgument(call, name), name, call.range, !context_.isDry);
        array.isUnwritten = call.text == "empty";
        for (const Leaf& leaf : leavesOf(module_, element)) {
            const View field = leaf.within(array);
            if (isFloat(leaf.scalar) || call.text == "ones")
                copyElements(
                    evaluate(callValue(call.text, field.shape, call.range), leaf.scalar, name + leaf.path, context_),
                    field);
        }
        return array;
    }

    const ir::Module& module_;
    const ValueContext& context_;
    Binding& binding_;
    uint64_t byteCount_ = 0;
};

ValueContext dried(ValueContext context) {
    context.isDry = true;
    return context;
}

} // namespace

Binding bind(const ir::Module& module, uint32_t entry, const LaunchSyntax& syntax, const ValueContext& context) {
    // A mistake, or a launch that is too large, is refused before any tensor is made.
    if (!context.isDry)
        bind(module, entry, syntax, dried(context));
    Binding binding;
    ir::Launch& launch = binding.launch;
    launch.entry = entry;
    launch.grid = syntax.grid.value_or(launch.grid);
    launch.block = module.entries[entry].kind == ir::EntryKind::Compute ? module.entries[entry].blockSize
                                                                        : syntax.block.value_or(launch.block);
    if (const std::string problem = geometryProblem(launch.grid, launch.block); !problem.empty())
        failLaunch(syntax.range, problem);

    launch.uniforms.resize(module.globals.size());
    Binder binder(module, context, binding);
    for (const Argument& argument : argumentsOf(module, entry))
        (argument.global ? launch.uniforms[argument.global.index] : launch.arguments.emplace_back()) =
            binder.argument(argument, syntax.arguments.find(argument.name));
    return binding;
}

Shape containerShape(const ir::Module& module, ir::TypeId container, const Value& value, const std::string& name,
                     const ValueContext& context) {
    Binding scratch;
    const ir::Type& type = module[container];
    Shape shape = Binder(module, dried(context), scratch).elements(type, value, name).array.shape;
    if (type.kind != TypeKind::Tensor)
        return {elementCount(shape)};
    if (module[type.element].kind == TypeKind::Vector)
        shape.pop_back();
    return shape;
}

void requireKnownLabels(const Value& given, std::span<const std::string> known, std::string_view owner,
                        std::string_view noun) {
    for (const Value& item : given.items) {
        if (std::ranges::find(known, item.label) != known.end())
            continue;
        NearestWord nearest(item.label);
        for (const std::string& name : known)
            nearest.consider(name);
        const std::string listed = join(known, ", ", [](const std::string& name) { return name; });
        failLaunch(item.labelRange, "'", owner, "' has no ", noun, " '", item.label, "'",
                   !nearest.best().empty() || known.empty() ? nearest.hint() : "; it has " + listed);
    }
}

std::string geometryProblem(const ir::Dim3& grid, const ir::Dim3& block) {
    const uint64_t threads = elementCount(Shape(block.begin(), block.end()));
    if (threads == 0 || std::ranges::count(grid, 0U) != 0)
        return concat("the grid ", show(grid), " of blocks ", show(block), " has no threads");
    if (threads > 1024)
        return concat("the block ", show(block), " has ", threads, " threads, but CUDA allows 1024");
    if (block[2] > 64)
        return concat("the block ", show(block), " is too deep: CUDA allows 64 threads along z");
    if (grid[0] > INT32_MAX || grid[1] > UINT16_MAX || grid[2] > UINT16_MAX)
        return concat("the grid ", show(grid),
                      " is too large: CUDA allows 2147483647 blocks along x, and 65535 along y and z");
    return {};
}

} // namespace slanglens::run

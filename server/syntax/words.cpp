#include "syntax/words.h"

#include "base/map.h"
#include "base/text.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

Map<uint32_t, Word> makeWords() {
    Map<uint32_t, Word> words;
    const auto add = [&](WordRole role, std::string_view texts, std::initializer_list<Modifier> meanings = {}) {
        Modifiers modifiers;
        for (const Modifier meaning : meanings)
            modifiers.add(meaning);
        while (!texts.empty()) {
            const std::string_view text = texts.substr(0, texts.find(' '));
            words[Name(text).id()] = {text, role, modifiers};
            texts.remove_prefix(std::min(text.size() + 1, texts.size()));
        }
    };
    add(WordRole::Keyword,
        "if else for while do switch case default break continue return discard defer throw try catch struct class "
        "enum typedef namespace module implementing import __import __include extension __extension associatedtype "
        "type_param __generic_value_param func property __init __subscript __generic __constraint cbuffer tbuffer "
        "__func_extension __require_capability throws implicit __target_switch __stage_switch __intrinsic_asm");
    add(WordRole::Keyword, "no_diff", {Modifier::NoDiff});
    add(WordRole::KeywordBeforeName, "let var using typealias interface typename optional where is as new");
    add(WordRole::KeywordBeforeParen, "functype static_assert __first __last __trimFirst __trimLast __packBranch");
    add(WordRole::KeywordBeforeBrace, "spirv_asm");
    add(WordRole::PackKeyword, "expand each");

    add(WordRole::Modifier, "static", {Modifier::Static});
    add(WordRole::Modifier, "const", {Modifier::Const});
    add(WordRole::Modifier, "constexpr", {Modifier::Constexpr});
    add(WordRole::Modifier, "uniform", {Modifier::Uniform});
    add(WordRole::Modifier, "groupshared", {Modifier::GroupShared});
    add(WordRole::Modifier, "extern", {Modifier::Extern});
    add(WordRole::Modifier, "export", {Modifier::Export});
    add(WordRole::Modifier, "__exported", {Modifier::Exported});
    add(WordRole::Modifier, "inline", {Modifier::Inline});
    add(WordRole::Modifier, "public", {Modifier::Public});
    add(WordRole::Modifier, "internal", {Modifier::Internal});
    add(WordRole::Modifier, "private", {Modifier::Private});
    add(WordRole::Modifier, "override", {Modifier::Override});
    add(WordRole::Modifier, "inout", {Modifier::In, Modifier::Out});
    add(WordRole::Modifier, "__ref", {Modifier::Ref});
    add(WordRole::Modifier, "__constref", {Modifier::ConstRef});
    add(WordRole::Modifier, "__prefix", {Modifier::Prefix});
    add(WordRole::Modifier, "__postfix", {Modifier::Postfix});
    add(WordRole::Modifier, "row_major", {Modifier::RowMajor});
    add(WordRole::Modifier, "column_major", {Modifier::ColumnMajor});
    add(WordRole::Modifier, "volatile", {Modifier::Volatile});
    add(WordRole::Modifier, "precise", {Modifier::Precise});
    add(WordRole::Modifier, "__extern_cpp", {Modifier::ExternCpp});
    add(WordRole::Modifier, "__global", {Modifier::Global});
    add(WordRole::Modifier, "__builtin dynamic_uniform");
    add(WordRole::NameModifier, "in", {Modifier::In});
    add(WordRole::NameModifier, "out", {Modifier::Out});
    add(WordRole::NameModifier, "dyn", {Modifier::Dyn});
    add(WordRole::NameModifier, "some", {Modifier::Some});
    add(WordRole::NameModifier,
        "unorm snorm nointerpolation noperspective globallycoherent lineadj triangleadj pervertex hitAttributeEXT "
        "highp mediump lowp readonly writeonly restrict coherent",
        {Modifier::Graphics});
    add(WordRole::TypeModifier, "ref", {Modifier::Ref});
    add(WordRole::TypeModifier, "linear sample centroid shared point line triangle vertices indices primitives payload",
        {Modifier::Graphics});
    add(WordRole::TypeModifier, "param require");
    add(WordRole::CallModifier, "layout", {Modifier::Graphics});
    add(WordRole::CallModifier, "__target_intrinsic __intrinsic_op __intrinsic_type __specialized_for_target "
                                "__implicit_conversion __glsl_extension __glsl_version __spirv_version "
                                "__wgsl_extension __cuda_sm_version __magic_type __builtin_type __attributeTarget");
    return words;
}

const Map<uint32_t, Word>& allWords() {
    static const Map<uint32_t, Word>& words = *new Map<uint32_t, Word>(makeWords());
    return words;
}

} // namespace

const Word* findWord(Name name) {
    const auto found = allWords().find(name.id());
    return found == allWords().end() ? nullptr : &found->second;
}

bool isMacroLike(std::string_view name) {
    return name.size() > 3 && name[0] >= 'A' && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool isWordOfC(std::string_view name) {
    return name == "unsigned" || name == "signed" || name == "long" || name == "short" || name == "register";
}

std::string nearestModifier(std::string_view name) {
    NearestWord nearest(name);
    for (const auto& [id, word] : allWords())
        if (word.role == WordRole::Modifier && name.size() > 3)
            nearest.consider(word.text);
    return nearest.best();
}

bool isBuiltinTypeName(std::string_view name) {
    if (name == "vector" || name == "matrix")
        return true;
    for (const std::string_view scalar : {"float", "int", "uint", "bool", "double", "half"}) {
        if (!name.starts_with(scalar))
            continue;
        const std::string_view rest = name.substr(scalar.size());
        // Plain `half` is a common name of a variable too.
        if (rest.empty())
            return scalar != "half";
        return rest[0] >= '1' && rest[0] <= '9' && rest.find_first_not_of("123468x_t") == std::string_view::npos;
    }
    return false;
}

} // namespace slanglens::syntax

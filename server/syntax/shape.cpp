#include "syntax/shape.h"

#include "base/map.h"

#include <algorithm>
#include <optional>
#include <tree_sitter/api.h>

extern "C" const TSLanguage* tree_sitter_slang();

namespace slanglens::syntax {
namespace {

#define X(name) #name,
constexpr std::string_view ruleNames[] = {"", SLANGLENS_RULES(X)};
constexpr std::string_view fieldNames[] = {"", SLANGLENS_FIELDS(X)};
#undef X

/// By Context.
constexpr std::string_view marks[] = {"", "@s ", "@a ", "@e ", "@i "};

/// The cache starts afresh once its pieces hold this many characters.
constexpr size_t cacheCapacity = size_t{1} << 20;

template <class Enum>
Enum enumNamed(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

bool isWordLike(TokenKind kind) { return kind < TokenKind::Comment; }

/// Whether two stand-ins could run together into one token.
bool needSpace(TokenKind left, TokenKind right) {
    const auto isLone = [](TokenKind kind) { return kind >= TokenKind::OpenParen && kind <= TokenKind::Comma; };
    if (isLone(left) || isLone(right))
        return false;
    return isWordLike(left) == isWordLike(right) || (left == TokenKind::Dot && right != TokenKind::Identifier) ||
           (right == TokenKind::Dot && left != TokenKind::Identifier);
}

class Parser {
public:
    Parser() {
        const TSLanguage* language = tree_sitter_slang();
        ts_parser_set_language(parser_.get(), language);
        rules_.resize(ts_language_symbol_count(language));
        fields_.push_back(Field::none);
        for (TSFieldId id = 1; id <= ts_language_field_count(language); ++id)
            fields_.push_back(enumNamed<Field>(fieldNames, ts_language_field_name_for_id(language, id)));
    }

    Shape parse(Context context, std::span<const Slot> slots) {
        render(context, slots);
        if (const auto found = cache_.find(text_); found != cache_.end())
            return found->second;
        const Tree tree = run([](void* self, uint32_t offset, TSPoint, uint32_t* size) {
            return static_cast<Parser*>(self)->textFrom(offset, std::string::npos, size);
        });
        Shape shape = isSound(tree) ? flatten(ts_tree_root_node(tree.get())) : nullptr;
        makeRoomForText();
        return cache_[text_] = std::move(shape);
    }

    // A tree does not tell where its error began. So the text is handed over a token at a time, and ends when the
    // parser logs that no reading is left.
    size_t findError(Context context, std::span<const Slot> slots) {
        text_ = marks[static_cast<size_t>(context)];
        slotAt_.assign(text_.size(), 0);
        for (uint32_t i = 0; i < slots.size(); ++i) {
            (text_ += slots[i].standIn) += ' ';
            slotAt_.resize(text_.size(), i);
        }
        if (const auto found = errors_.find(text_); found != errors_.end())
            return found->second;
        slotAt_.push_back(static_cast<uint32_t>(slots.size()));
        furthest_ = 0;
        isStuck_ = false;
        ts_parser_set_logger(parser_.get(), {this, [](void* self, TSLogType, const char* message) {
                                                 if (std::string_view(message).starts_with("resume version"))
                                                     static_cast<Parser*>(self)->isStuck_ = true;
                                             }});
        const Tree tree = run([](void* self, uint32_t offset, TSPoint, uint32_t* size) {
            return static_cast<Parser*>(self)->tokenFrom(offset, size);
        });
        ts_parser_set_logger(parser_.get(), {});
        makeRoomForText();
        return errors_[text_] = isSound(tree) && !isStuck_ ? noError : furthest_;
    }

private:
    using Tree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

    static bool isSound(const Tree& tree) { return tree && !ts_node_has_error(ts_tree_root_node(tree.get())); }

    void makeRoomForText() {
        if ((cachedSize_ += text_.size()) <= cacheCapacity)
            return;
        cache_.clear();
        errors_.clear();
        cachedSize_ = 0;
    }

    void render(Context context, std::span<const Slot> slots) {
        const std::string_view mark = marks[static_cast<size_t>(context)];
        size_t size = mark.size();
        for (const Slot& slot : slots)
            size += slot.standIn.size() + 1;
        text_.resize(size);
        slotAt_.resize(std::max(slotAt_.size(), size + 1));
        std::fill_n(slotAt_.begin(), mark.size() + 1, 0);
        size_t next = mark.copy(text_.data(), mark.size());
        for (uint32_t i = 0; i < slots.size(); ++i) {
            if (i > 0 && needSpace(slots[i - 1].kind, slots[i].kind))
                text_[next++] = ' ';
            for (const char c : slots[i].standIn) {
                slotAt_[next] = i;
                text_[next++] = c;
            }
        }
        text_.resize(next);
    }

    const char* textFrom(uint32_t offset, size_t end, uint32_t* size) const {
        *size = static_cast<uint32_t>(std::max<size_t>(std::min(end, text_.size()), offset) - offset);
        return *size ? text_.data() + offset : "";
    }

    const char* tokenFrom(uint32_t offset, uint32_t* size) {
        if (isStuck_ || offset > text_.size())
            return textFrom(offset, 0, size);
        furthest_ = std::max<size_t>(furthest_, slotAt_[offset]);
        return textFrom(offset, std::min(text_.find(' ', offset), text_.size()) + 1, size);
    }

    /// Gives up at an error, since tree-sitter's own recovery is of no use here.
    Tree run(decltype(TSInput::read) read) {
        const TSParseOptions options{nullptr, [](TSParseState* state) { return state->has_error; }};
        TSTree* tree = ts_parser_parse_with_options(parser_.get(), nullptr, {this, read, TSInputEncodingUTF8}, options);
        if (!tree)
            ts_parser_reset(parser_.get());
        return {tree, ts_tree_delete};
    }

    Rule ruleOf(TSNode node) {
        std::optional<Rule>& rule = rules_[ts_node_symbol(node)];
        if (!rule)
            rule = ts_node_is_named(node) ? enumNamed<Rule>(ruleNames, ts_node_type(node)) : Rule::other;
        return *rule;
    }

    Shape flatten(TSNode root) {
        nodes_.assign(1, {});
        std::vector<uint32_t> ancestors{0};
        TSTreeCursor cursor = ts_tree_cursor_new(root);
        for (bool hasNode = ts_tree_cursor_goto_first_child(&cursor); !ancestors.empty();) {
            if (!hasNode) {
                nodes_[ancestors.back()].size = static_cast<uint32_t>(nodes_.size()) - ancestors.back();
                ancestors.pop_back();
                ts_tree_cursor_goto_parent(&cursor);
            } else if (const TSNode node = ts_tree_cursor_current_node(&cursor); ruleOf(node) != Rule::other) {
                nodes_.push_back({ruleOf(node), fields_[ts_tree_cursor_current_field_id(&cursor)],
                                  slotAt_[ts_node_start_byte(node)], slotAt_[ts_node_end_byte(node) - 1]});
                if (ts_node_named_child_count(node) > 0 && ts_tree_cursor_goto_first_child(&cursor)) {
                    ancestors.push_back(static_cast<uint32_t>(nodes_.size()) - 1);
                    hasNode = true;
                    continue;
                }
            }
            hasNode = ts_tree_cursor_goto_next_sibling(&cursor);
        }
        ts_tree_cursor_delete(&cursor);
        return std::make_shared<const std::vector<ShapeNode>>(nodes_);
    }

    std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser_{ts_parser_new(), ts_parser_delete};
    std::vector<std::optional<Rule>> rules_;
    std::vector<Field> fields_;
    Map<std::string, Shape> cache_;
    Map<std::string, size_t> errors_;
    size_t cachedSize_ = 0;

    std::string text_;
    /// For each character of the text.
    std::vector<uint32_t> slotAt_;
    std::vector<ShapeNode> nodes_;
    size_t furthest_ = 0;
    bool isStuck_ = false;
};

Parser& threadParser() {
    thread_local Parser parser;
    return parser;
}

} // namespace

Shape parseShape(Context context, std::span<const Slot> slots) { return threadParser().parse(context, slots); }

size_t findError(Context context, std::span<const Slot> slots) { return threadParser().findError(context, slots); }

} // namespace slanglens::syntax

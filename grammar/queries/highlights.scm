; A later pattern overrides an earlier one.

(identifier) @variable

((identifier) @constant
  (#match? @constant "^[A-Z][A-Z0-9_]+$"))

(member_expression name: (identifier) @variable.member)
(parameter name: (identifier) @variable.parameter)
(parameter (declarator name: (identifier) @variable.parameter))
(enum_case name: (identifier) @constant)
(labeled_statement name: (identifier) @label)
(jump_statement name: (identifier) @label)
(module_declaration (identifier) @module)
(namespace_declaration (identifier) @module)

; Types

(_ type: (identifier) @type)
(_ type: (generic_expression . (identifier) @type))
(_ type: (index_expression . (identifier) @type))
(pointer_type (identifier) @type)
(bases (identifier) @type)
(bases (generic_expression . (identifier) @type))
(type_parameter (identifier) @type)
(struct_declaration name: (identifier) @type)
(interface_declaration name: (identifier) @type)
(enum_declaration name: (identifier) @type)
(typealias_declaration name: (identifier) @type)
(associated_type_declaration name: (identifier) @type)
(typedef_declaration (declarator name: (identifier) @type))

; Functions

(function_declaration name: (_) @function)
(call_expression . (identifier) @function.call)
(call_expression . (generic_expression . (identifier) @function.call))
(call_expression . (member_expression name: (identifier) @function.method.call))

(attribute (identifier) @attribute)
(semantic (identifier) @attribute)

; Words that the grammar reads as names

((identifier) @type.builtin
  (#match? @type.builtin "^(void|vector|matrix|This|(bool|half|float|double|u?int|(u?int|float)(8|16|32|64)_t)([1-4](x[1-4])?)?)$"))

((identifier) @constant.builtin
  (#any-of? @constant.builtin "true" "false" "none" "nullptr"))

((identifier) @variable.builtin
  (#eq? @variable.builtin "this"))

(accessor name: (identifier) @keyword)

; Keywords

(modifier) @keyword.modifier

["module" "implementing" "import" "__import" "__include" "using"] @keyword.import
["if" "else" "switch" "case" "default" "__target_switch" "__stage_switch"] @keyword.conditional
["for" "while" "do" "break" "continue"] @keyword.repeat
["return" "discard"] @keyword.return
["try" "throw" "throws" "catch" "defer"] @keyword.exception

[
  "struct" "class" "interface" "extension" "__extension" "enum" "namespace" "typedef" "typealias" "associatedtype"
  "type_param" "cbuffer" "tbuffer" "func" "functype" "property" "operator" "__init" "__subscript" "__generic"
  "__constraint" "typename" "where" "optional" "implicit" "let" "var" "is" "as" "new" "expand" "each" "no_diff"
  "static_assert" "layout" "__target_intrinsic" "__intrinsic_asm" "spirv_asm"
] @keyword

; Tokens

[
  "+" "-" "*" "/" "%" "<<" ">>" "&" "|" "^" "<" "<=" ">" ">=" "==" "!=" "&&" "||" "!" "~" "++" "--" "?" "->" "=>"
  "=" "+=" "-=" "*=" "/=" "%=" "<<=" ">>=" "&=" "|=" "^="
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(generic_expression ["<" ">"] @punctuation.bracket)
(generic_parameters ["<" ">"] @punctuation.bracket)
[";" "," "." ":" "::"] @punctuation.delimiter

(number) @number
(string) @string
(comment) @comment
(directive) @keyword.directive

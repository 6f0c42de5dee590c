// The grammar of Slang. README.md says how it is laid out and how the server drives it.

const PREC = {
  comma: 1, assignment: 2, conditional: 3, or: 4, and: 5, bitOr: 6, bitXor: 7, bitAnd: 8, equality: 9,
  relation: 10, shift: 11, sum: 12, product: 13, prefix: 14, postfix: 15,
};

// Inside generic arguments, these would open or close a list.
const ANGLE_OPERATORS = ['<', '>', '>=', '>>'];

const BINARY_OPERATORS = [
  [PREC.or, ['||']], [PREC.and, ['&&']], [PREC.bitOr, ['|']], [PREC.bitXor, ['^']], [PREC.bitAnd, ['&']],
  [PREC.equality, ['==', '!=']], [PREC.relation, ['<', '>', '<=', '>=']], [PREC.shift, ['<<', '>>']],
  [PREC.sum, ['+', '-']], [PREC.product, ['*', '/', '%']],
];

const ASSIGNMENT_OPERATORS = ['=', '+=', '-=', '*=', '/=', '%=', '<<=', '>>=', '&=', '|=', '^='];

// A word that is often a variable's name is a modifier only where no expression can start.
const LOCAL_MODIFIERS = [
  'const', 'static', 'constexpr', 'uniform', 'groupshared', 'precise', 'volatile', 'dyn', 'row_major', 'column_major',
];
const OTHER_MODIFIERS = [
  'in', 'out', 'inout', 'ref', '__ref', '__constref', 'public', 'internal', 'private', 'override', 'inline', 'extern',
  'export', '__exported', '__extern_cpp', '__global', '__prefix', '__postfix', 'some',
  'unorm', 'snorm', 'nointerpolation', 'noperspective', 'linear', 'sample', 'centroid', 'shared', 'globallycoherent',
  'point', 'line', 'triangle', 'lineadj', 'triangleadj', 'vertices', 'indices', 'primitives', 'payload',
];
const TYPE_MODIFIERS = [
  'const', 'dyn', 'some', 'no_diff', 'unorm', 'snorm', 'row_major', 'column_major', 'in', 'out', 'inout',
];
const MODIFIERS_WITH_ARGUMENTS = [
  'layout', '__target_intrinsic', '__intrinsic_op', '__specialized_for_target', '__implicit_conversion',
  '__glsl_extension',
];

// Calls that may give a type.
const PACK_QUERIES = ['__first', '__last', '__trimFirst', '__trimLast', '__packBranch'];

const oneOf = (words) => (words.length === 1 ? words[0] : choice(...words));
const separated = (rule, separator = ',') => seq(rule, repeat(seq(separator, rule)));
const list = (rule) => optional(seq(separated(rule), optional(',')));

const binary = (left, right, excluded = []) => choice(...BINARY_OPERATORS.map(([level, operators]) =>
  prec.left(level, seq(left, oneOf(operators.filter((operator) => !excluded.includes(operator))), right))));

const conditional = (condition, branch) => prec.right(PREC.conditional, seq(condition, '?', branch, ':', branch));

const castTo = ($, operand) => prec.dynamic(-1, prec.right(PREC.prefix,
  seq('(', repeat($._local_decoration), field('type', $._type), ')', field('value', operand))));

// What may follow a path or a value. A path stays a path, so that it can still turn out to be a type.
const member = ($, left) => prec(PREC.postfix, seq(left, choice('.', '::'), field('name', $.identifier)));
const index = ($, left) => prec(PREC.postfix, seq(left, '[', list($._operand), ']'));
const generic = ($, left) => prec.dynamic(2, seq(left, '<', list($._type_expression), '>'));

const name = ($) => field('name', $.identifier);
const typeAnnotation = ($) => seq(':', field('type', $._type_expression));
const resultType = ($) => seq('->', field('type', $._type_expression));
const initializer = ($) => seq('=', field('value', $._operand));

export default grammar({
  name: 'slang',

  word: ($) => $.identifier,

  extras: ($) => [/[\s\uFEFF]|\\\r?\n/, $.comment, $.directive],

  inline: ($) => [$._path, $._value, $._operand, $._expressions, $._type_definition, $._local_declaration,
    $._function_name],

  conflicts: ($) => [
    [$._expression, $.generic_expression], // a < b
    [$._expression, $._value_generic],
    [$._cast_operand, $.generic_expression],
    [$._cast_operand, $._value_generic],
    [$._type, $.generic_expression],
    [$._expression, $._type], // a * b, (a) - b
    [$._type_expression, $._type],
    [$._declaration, $._declared_type], // struct S {} a;
    [$._statement, $._declared_type],
    [$._local_decoration, $.prefix_expression], // no_diff
  ],

  rules: {
    source_file: ($) => choice(
      repeat($._declaration),
      // The server parses what lies between braces apart, behind one of these marks.
      seq('@s', repeat($._statement)),
      seq('@a', repeat($._accessor)),
      seq('@e', list($.enum_case)),
      seq('@i', list($._operand)),
    ),

    // Declarations

    _declaration: ($) => choice(
      $.decorated,
      $._local_declaration,
      $.module_declaration,
      $.namespace_declaration,
      $.extension_declaration,
      $.associated_type_declaration,
      $.global_parameter_declaration,
      $.function_declaration,
      $.property_declaration,
      $.buffer_declaration,
      $.constraint_declaration,
      $.static_assertion,
      $.capability_declaration,
      $.function_extension,
      $.empty,
    ),

    _local_declaration: ($) => choice(
      $._type_definition,
      $.interface_declaration,
      $.variable_declaration,
      $.let_declaration,
      $.typedef_declaration,
      $.typealias_declaration,
      $.using_declaration,
      alias($._struct_without_body, $.struct_declaration),
    ),

    _type_definition: ($) => choice($.struct_declaration, $.enum_declaration),

    decorated: ($) => seq($._decoration, $._declaration),

    _decoration: ($) => choice($._local_decoration, $.modifier, $.modifier_call, $.generic_prefix),
    _local_decoration: ($) => choice(
      $.attribute_list, alias($._local_modifier, $.modifier), alias('no_diff', $.modifier)),
    _local_modifier: () => choice(...LOCAL_MODIFIERS),
    modifier: () => choice(...OTHER_MODIFIERS),
    modifier_call: ($) => seq(choice(...MODIFIERS_WITH_ARGUMENTS), $.arguments),
    generic_prefix: ($) => seq('__generic', $.generic_parameters),

    attribute_list: ($) => choice(seq('[', $._attributes, ']'), seq('[', '[', $._attributes, ']', ']')),
    _attributes: ($) => repeat1(seq($.attribute, optional(','))),
    attribute: ($) => prec.right(seq(separated($.identifier, '::'), optional($.arguments))),

    module_declaration: ($) => choice(
      seq(choice('module', 'implementing', 'import', '__import', '__include'),
        choice(separated($.identifier, '.'), $.string), ';'),
      seq('module', ';'),
    ),

    namespace_declaration: ($) => seq('namespace', separated($.identifier, choice('.', '::')), $.members),
    using_declaration: ($) => seq('using', optional('namespace'), field('type', $._type), ';'),

    members: ($) => seq('{', repeat($._declaration), '}'),
    bases: ($) => seq(':', separated($._type_expression)),

    _struct_head: ($) => seq(choice('struct', 'class'), repeat($.attribute_list), optional(name($)),
      optional($.generic_parameters), optional($.bases)),
    struct_declaration: ($) => seq($._struct_head, repeat($.where_clause), $.members),
    _struct_without_body: ($) => seq($._struct_head, optional(seq('=', field('type', $._type_expression))), ';'),

    interface_declaration: ($) => seq('interface', name($), optional($.generic_parameters), optional($.bases),
      repeat($.where_clause), $.members),

    extension_declaration: ($) => seq(choice('extension', '__extension'), optional($.generic_parameters),
      field('type', $._type), optional($.bases), repeat($.where_clause), $.members),

    enum_declaration: ($) => seq('enum', optional('class'), optional(name($)), optional($.generic_parameters),
      optional($.bases), repeat($.where_clause), $.enum_cases),
    enum_cases: ($) => seq('{', list($.enum_case), '}'),
    enum_case: ($) => seq(repeat($.attribute_list), name($), optional(initializer($))),

    buffer_declaration: ($) => seq(choice('cbuffer', 'tbuffer'), name($), repeat($.semantic), $.members),

    associated_type_declaration: ($) => seq('associatedtype', name($), optional($.bases), repeat($.where_clause), ';'),

    global_parameter_declaration: ($) => choice(
      seq('type_param', name($), optional($.bases), ';'),
      seq('__generic_value_param', name($), optional(typeAnnotation($)), optional(initializer($)), ';'),
    ),

    typedef_declaration: ($) => prec.right(seq('typedef', repeat($._decoration), field('type', $._declared_type),
      alias($._array_declarator, $.declarator), optional(';'))),
    _array_declarator: ($) => prec.right(seq(name($), repeat($.array_size))),

    typealias_declaration: ($) => seq('typealias', name($), optional($.generic_parameters), repeat($.where_clause),
      '=', field('type', $._type_expression), repeat($.where_clause), ';'),

    constraint_declaration: ($) => seq('__constraint', $._constraint, ';'),
    static_assertion: ($) => seq('static_assert', $.arguments, ';'),
    capability_declaration: ($) => seq('__require_capability', separated($.identifier, choice(',', '+')), ';'),

    variable_declaration: ($) => prec.dynamic(1, seq(field('type', $._declared_type), $._declarators, ';')),
    _declarators: ($) => seq($.declarator, repeat(seq(',', choice($.declarator, $.pointer_declarator)))),
    pointer_declarator: ($) => seq('*', choice($.declarator, $.pointer_declarator)),
    declarator: ($) => seq(name($), optional($.generic_parameters), repeat($.array_size), repeat($.semantic),
      optional(initializer($))),
    array_size: ($) => seq('[', optional($._expression), ']'),

    // Also a bit field's width.
    semantic: ($) => seq(':', choice(seq($.identifier, optional($.arguments)), $.number)),

    let_declaration: ($) => seq(choice('let', 'var'), name($), optional($.generic_parameters),
      optional(seq(typeAnnotation($), repeat($.semantic))), optional(initializer($)), ';'),

    function_declaration: ($) => choice(
      seq(field('type', $._declared_type), $._function_name, $._signature, $._function_end),
      seq('func', $._function_name, $._signature, optional(resultType($)), $._function_end),
      seq('__init', $._signature, $._function_end),
      seq('__subscript', $._signature, optional(resultType($)), repeat($.where_clause), choice($.accessors, ';')),
    ),
    function_extension: ($) => seq('__func_extension', optional($.generic_parameters), $.identifier, $.arguments,
      $._signature, optional(resultType($)), $._function_end),
    _function_name: ($) => field('name', choice($.identifier, $.operator_name)),
    _signature: ($) => seq(optional($.generic_parameters), $.parameters,
      optional(seq('throws', field('error', $._type)))),
    _function_end: ($) => seq(repeat($.semantic), repeat($.where_clause), choice(field('body', $.block), ';')),

    operator_name: () => seq('operator', choice(
      ...BINARY_OPERATORS.flatMap(([, operators]) => operators), ...ASSIGNMENT_OPERATORS,
      '!', '~', '++', '--', ',', seq('(', ')'), seq('[', ']'), seq('?', ':'))),

    parameters: ($) => seq('(', list($.parameter), ')'),
    parameter: ($) => seq(
      repeat(choice($._decoration, alias(choice('expand', 'each'), $.modifier))),
      choice(
        seq(field('type', choice($._type, $.function_type, alias($._conjunction, $.binary_expression))),
          optional($.declarator)),
        seq(name($), typeAnnotation($), repeat($.semantic), optional(initializer($))),
      )),
    _conjunction: ($) => seq(choice($._type, alias($._conjunction, $.binary_expression)), '&', $._type),

    property_declaration: ($) => seq('property',
      choice(
        seq(name($), typeAnnotation($)),
        seq(repeat($._decoration), field('type', $._type), name($), repeat($.array_size)),
      ),
      choice($.accessors, ';')),

    accessors: ($) => seq('{', repeat($._accessor), '}'),
    _accessor: ($) => choice($.accessor, $.empty),
    accessor: ($) => seq(
      repeat(choice($._local_decoration, $.modifier_call, alias(choice('public', 'internal', 'private'), $.modifier))),
      name($), optional($.parameters), choice(field('body', $.block), ';')),

    generic_parameters: ($) => seq('<', list(choice($.type_parameter, $.value_parameter)), '>'),
    type_parameter: ($) => seq(optional(choice('typename', 'each')), name($),
      optional(seq(':', field('bound', $._type_expression))), optional($._default)),
    value_parameter: ($) => seq(
      choice(
        seq('let', optional('each'), name($), optional(typeAnnotation($))),
        seq(optional('each'), field('type', $._type), name($)),
      ),
      optional($._default)),
    _default: ($) => seq('=', field('value', $._type_expression)),

    where_clause: ($) => seq('where', $._constraint),
    _constraint: ($) => seq(optional('optional'), field('type', $._type_expression),
      optional(choice($.bases, 'implicit'))),

    // Types

    _declared_type: ($) => choice($._type, $._type_definition),

    _type: ($) => choice($._path, $.pointer_type, alias($._pointer_array, $.index_expression)),
    pointer_type: ($) => seq($._type, '*'),
    _pointer_array: ($) => index($, choice($.pointer_type, alias($._pointer_array, $.index_expression))),

    function_type: ($) => prec.right(seq('functype', '(', list($._type_expression), ')', '->', field('type', $._type))),

    // A type or a constant, where `>` ends it.
    _type_expression: ($) => choice(
      $._path,
      $.pointer_type,
      alias($._pointer_array, $.index_expression),
      $.function_type,
      $.modified_type,
      $.number,
      $.string,
      $.parenthesized_expression,
      alias($._constant_call, $.call_expression),
      alias($._constant_member, $.member_expression),
      alias($._constant_prefix, $.prefix_expression),
      alias($._constant_cast, $.cast_expression),
      alias($._constant_binary, $.binary_expression),
      alias($._constant_conditional, $.conditional_expression),
    ),
    modified_type: ($) => prec.right(PREC.prefix, seq(
      alias(choice(...TYPE_MODIFIERS), $.modifier),
      $._type_expression)),
    _constant_call: ($) => prec(PREC.postfix, seq($._path, $.arguments)),
    _constant_member: ($) => member($, choice($.parenthesized_expression,
      alias($._constant_call, $.call_expression), alias($._constant_member, $.member_expression))),
    _constant_prefix: ($) => choice(
      prec.right(PREC.prefix, seq(choice('+', '-', '!', '~', 'each'), $._type_expression)),
      prec.right(PREC.assignment, seq('expand', $._type_expression)),
    ),
    _constant_cast: ($) => castTo($, $._type_expression),
    _constant_binary: ($) => binary($._type_expression, $._type_expression, ANGLE_OPERATORS),
    _constant_conditional: ($) => conditional($._type_expression, $._type_expression),

    // Statements

    _statement: ($) => choice(
      alias($._decorated_statement, $.decorated),
      $._local_declaration,
      $.block,
      $.expression_statement,
      $.if_statement,
      $.for_statement,
      $.while_statement,
      $.do_statement,
      $.catch_statement,
      $.switch_statement,
      $.case_label,
      $.labeled_statement,
      $.jump_statement,
      $.defer_statement,
      $.intrinsic_statement,
      $.compile_time_for_statement,
      $.empty,
    ),

    _decorated_statement: ($) => prec.dynamic(-1, seq($._local_decoration, $._statement)),
    empty: () => ';',
    block: ($) => seq('{', repeat($._statement), '}'),
    expression_statement: ($) => seq($._expressions, ';'),

    if_statement: ($) => prec.right(seq('if', '(', field('condition', choice($._expressions, $.let_condition)), ')',
      field('body', $._statement), optional(seq('else', field('alternative', $._statement))))),
    let_condition: ($) => seq('let', name($), initializer($)),

    for_statement: ($) => seq('for', '(',
      field('initializer', choice($._loop_variables, $.expression_statement, $.empty)),
      optional(field('condition', $._expressions)), ';', optional(field('update', $._expressions)), ')',
      field('body', $._statement)),
    _loop_variables: ($) => choice($.variable_declaration, $.let_declaration, alias($._decorated_loop, $.decorated)),
    _decorated_loop: ($) => seq($._local_decoration, $._loop_variables),

    while_statement: ($) => seq('while', '(', field('condition', $._expressions), ')', field('body', $._statement)),
    do_statement: ($) => seq('do', field('body', $._statement), 'while', '(', field('condition', $._expressions), ')',
      ';'),

    catch_statement: ($) => prec.right(seq('do', field('body', $._statement), repeat1($.catch_clause))),
    catch_clause: ($) => seq('catch', optional(seq('(', $.parameter, ')')), field('body', $.block)),

    switch_statement: ($) => seq(
      choice(seq('switch', '(', field('value', $._expressions), ')'), '__target_switch', '__stage_switch'),
      field('body', $.block)),
    case_label: ($) => seq(choice(seq('case', field('value', $._expression)), 'default'), ':'),
    labeled_statement: ($) => seq(name($), ':', field('body', $._statement)),

    jump_statement: ($) => seq(choice(
      seq('break', optional(name($))),
      'continue',
      'discard',
      seq('return', optional(field('value', choice($._expressions, $._list_operand)))),
      seq('throw', field('value', $._expression)),
    ), ';'),

    defer_statement: ($) => seq('defer', field('body', $._statement)),
    intrinsic_statement: ($) => seq('__intrinsic_asm', separated($._expression), ';'),
    compile_time_for_statement: ($) => seq('$', 'for', '(', name($), 'in', $.identifier, $.arguments, ')',
      field('body', $._statement)),

    // Expressions

    _expressions: ($) => choice($._expression, $.comma_expression),
    comma_expression: ($) => prec.left(PREC.comma, seq($._expressions, ',', $._expression)),

    _operand: ($) => choice($._expression, $._list_operand),
    // No statement starts with a list, so these are apart from the other expressions.
    _list_operand: ($) => choice($.initializer_list, alias($._list_binary, $.binary_expression)),
    _list_binary: ($) => binary($._list_operand, $._operand),
    initializer_list: ($) => seq('{', list($._operand), '}'),

    _expression: ($) => choice(
      $._path,
      $._value,
      $.prefix_expression,
      $.cast_expression,
      $.binary_expression,
      $.type_test_expression,
      $.conditional_expression,
      $.assignment_expression,
      $.lambda_expression,
      $.assembly_expression,
    ),

    _path: ($) => choice($.identifier, $.global_name, $.member_expression, $.index_expression, $.generic_expression,
      alias($._pack_query, $.call_expression)),
    _pack_query: ($) => seq(alias(choice(...PACK_QUERIES), $.identifier), $.arguments),
    global_name: ($) => seq('::', name($)),
    member_expression: ($) => member($, $._path),
    index_expression: ($) => index($, $._path),
    generic_expression: ($) => generic($, choice($.identifier, $.global_name, $.member_expression)),

    _value: ($) => choice(
      $.number,
      $.string,
      $.parenthesized_expression,
      $.call_expression,
      $.postfix_expression,
      alias($._value_member, $.member_expression),
      alias($._value_index, $.index_expression),
      alias($._value_generic, $.generic_expression),
    ),
    _value_member: ($) => choice(
      member($, $._value),
      prec(PREC.postfix, seq(choice($._path, $._value), '->', name($))),
    ),
    _value_index: ($) => index($, $._value),
    _value_generic: ($) => generic($, alias($._value_member, $.member_expression)),

    // With no element or several, a tuple.
    parenthesized_expression: ($) => seq('(', optional(separated($._operand)), ')'),

    // `(a)(b)` is rather a cast.
    call_expression: ($) => choice(
      seq(choice($._path, $.call_expression, alias($._value_member, $.member_expression),
        alias($._value_index, $.index_expression), alias($._value_generic, $.generic_expression)), $.arguments),
      prec.dynamic(-2, seq($.parenthesized_expression, $.arguments)),
    ),
    arguments: ($) => seq('(', list(choice($._operand, $.pointer_type)), ')'),

    postfix_expression: ($) => prec(PREC.postfix, seq(choice($._path, $._value), choice('++', '--'))),

    prefix_expression: ($) => choice(
      prec.right(PREC.prefix, seq(choice('+', '-', '!', '~', '++', '--', '*', '&', 'try', 'new', 'each'),
        $._expression)),
      prec.right(seq('no_diff', $._no_diff_operand)),
      prec.right(PREC.assignment, seq('expand', $._expression)),
    ),
    _no_diff_operand: ($) => prec.right(PREC.prefix, $._expression),

    // `(a) - b` is never a cast: to keep both readings of a long sum alive would take too long.
    cast_expression: ($) => choice(
      castTo($, $._cast_operand),
      prec(PREC.prefix, seq('(', repeat($._local_decoration), field('type', $.pointer_type), ')',
        field('value', $._operand))),
    ),
    _cast_operand: ($) => choice($._path, $._value, $.cast_expression, $.initializer_list,
      alias($._plain_prefix, $.prefix_expression)),
    _plain_prefix: ($) => prec.right(PREC.prefix, seq(choice('!', '~', 'try', 'each', 'no_diff'), $._expression)),
    binary_expression: ($) => binary($._expression, $._operand),
    type_test_expression: ($) => prec.left(PREC.relation, seq($._expression, choice('is', 'as'), $._type)),
    conditional_expression: ($) => conditional($._expression, $._operand),
    assignment_expression: ($) => prec.right(PREC.assignment,
      seq($._expression, choice(...ASSIGNMENT_OPERATORS), $._operand)),

    lambda_expression: ($) => prec.right(PREC.assignment,
      seq(alias($._lambda_parameters, $.parameters), '=>', field('body', choice($.block, $._expression)))),
    _lambda_parameters: ($) => seq('(', optional(separated(alias($._lambda_parameter, $.parameter))), ')'),
    _lambda_parameter: ($) => seq(repeat($._local_decoration),
      choice(seq(field('type', $._type), $.declarator), seq(name($), typeAnnotation($)))),

    assembly_expression: ($) => seq('spirv_asm', '{', optional($.assembly_text), '}'),
    assembly_text: () => /[^{}\s][^{}]*/,

    // Tokens

    identifier: () => /[a-zA-Z_\u00A1-\uFEFE][\w\u00A1-\uFEFE]*/,

    // Also a character. A dot before x or r starts a swizzle.
    number: () => token(choice(
      /(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)([eE][+-]?\d+|#INF)?[uUlLzZfFhH]*/,
      /0[xX][\da-fA-F_]+(\.[\da-fA-F]*)?([pP][+-]?\d+|#INF)?[uUlLzZfFhH]*/,
      /0[bB][01_]+[uUlLzZ]*/,
      /\d+\.[xr]+/,
      /'([^'\\\n]|\\.)+'/,
    )),

    string: ($) => prec.right(repeat1($._string_part)),
    _string_part: () => token(choice(
      /"([^"\\\n]|\\(.|\r?\n))*"/,
      /R"\(([^)]|\)+[^)"])*\)+"/,
      /R"\w+\(([^)]|\)+\w*[^)"\w]|\)+")*\)+\w+"/,
    )),

    comment: () => token(choice(/\/\/(\\\r?\n|.)*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
    directive: () => /#(\\\r?\n|.)*/,
  },
});

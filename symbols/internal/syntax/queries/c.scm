; A declarator captured as @name stands for the name inside it.
(function_definition declarator: (_) @name) @function
(declaration declarator: [
  (function_declarator declarator: (identifier))
  (pointer_declarator declarator: (function_declarator))
  (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator)))
] @name) @function @prototype
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum
(type_definition type: [(struct_specifier body: (_)) (union_specifier body: (_))] declarator: (_) @name) @struct
(type_definition type: (enum_specifier body: (_)) declarator: (_) @name) @enum
(type_definition declarator: (_) @name) @class @prototype
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @constant
(declaration declarator: (init_declarator) @name) @variable
(translation_unit (declaration declarator: (_) @name) @variable @prototype)
(comment) @comment

;; roles
(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(field_declaration declarator: (field_identifier) @definition)
(enumerator name: (_) @definition)

(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(method_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @constructor
(compact_constructor_declaration name: (_) @name) @constructor
(field_declaration (modifiers "static" "final") declarator: (variable_declarator name: (_) @name)) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
[(line_comment) (block_comment)] @comment

;; roles
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(field_declaration declarator: (variable_declarator name: (_) @definition))
(enum_constant name: (_) @definition)

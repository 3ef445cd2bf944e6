(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @namespace
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(delegate_declaration name: (_) @name) @class
(method_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(property_declaration name: (_) @name) @property
(event_declaration name: (_) @name) @event
(operator_declaration "operator" @name) @operator
(indexer_declaration "this" @name) @property
(field_declaration (modifier "const") (variable_declaration (variable_declarator . (identifier) @name))) @constant
(comment) @comment

;; roles
(comment) @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @string
(interpolation) @reference
(field_declaration (variable_declaration (variable_declarator . (identifier) @definition)))
(enum_member_declaration name: (_) @definition)

(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration "enum" (type_identifier) @name) @enum
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @object
(type_alias (type_identifier) @name) @class
(function_declaration (simple_identifier) @name) @function
(secondary_constructor "constructor" @name) @constructor
(source_file (property_declaration (variable_declaration (simple_identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration (simple_identifier) @name)) @variable)
(annotation) @decorator
[(line_comment) (multiline_comment)] @comment

;; roles
[(line_comment) (multiline_comment)] @comment
[(string_literal) (character_literal)] @string
[(interpolated_expression) (interpolated_identifier)] @reference
(enum_entry (simple_identifier) @definition)

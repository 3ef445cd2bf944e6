(namespace_definition name: (_) @name) @namespace
(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(const_declaration (const_element . (name) @name)) @constant
(comment) @comment

;; roles
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (text)] @string
(encapsed_string [(variable_name) (member_access_expression) (member_call_expression) (subscript_expression)] @reference)
(heredoc_body [(variable_name) (member_access_expression) (member_call_expression) (subscript_expression)] @reference)
(property_element (variable_name) @definition)
(enum_case name: (_) @definition)

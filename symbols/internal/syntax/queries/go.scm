(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(type_spec name: (_) @name type: (struct_type)) @struct
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @class
(type_alias name: (_) @name) @class
(type_spec type: (interface_type (method_elem name: (_) @name) @method))
(const_spec (identifier) @name) @constant
(var_spec (identifier) @name) @variable
(comment) @comment

;; roles
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(field_declaration name: (_) @definition)

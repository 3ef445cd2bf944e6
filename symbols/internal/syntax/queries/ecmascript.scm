; What JavaScript and TypeScript have in common.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: [(property_identifier) (private_property_identifier) (string)] @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @method
(program (expression_statement
  (assignment_expression left: [(identifier) (member_expression)] @name right: [(arrow_function) (function_expression)]) @function))
(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(export_statement (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(program (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @variable))
(decorator) @decorator
(comment) @comment

;; roles
(comment) @comment
[(string) (template_string) (regex)] @string
(template_substitution) @reference

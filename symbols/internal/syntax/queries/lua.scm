(function_statement name: (_) @name) @function
(variable_declaration name: (variable_declarator) @name value: (function)) @function
(field name: (identifier) @name value: (function)) @function
(program (variable_declaration (local) name: (variable_declarator) @name) @variable)
(comment) @comment

;; roles
(comment) @comment
[(string) (string_argument)] @string

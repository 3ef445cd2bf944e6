(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(module (expression_statement (assignment left: (identifier) @name) @variable))
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @class
(decorator) @decorator
(comment) @comment

;; roles
(comment) @comment
(string) @string
(interpolation) @reference
(class_definition body: (block (expression_statement (assignment left: (identifier) @definition))))

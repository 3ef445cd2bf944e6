(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method

;; roles
(field_definition property: (_) @definition)

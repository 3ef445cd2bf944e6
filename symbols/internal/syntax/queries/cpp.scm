; What C++ adds to c.scm.
(class_specifier name: (_) @name body: (_)) @class
(namespace_definition name: (_) @name) @namespace
(alias_declaration name: (_) @name) @class
(concept_definition name: (_) @name) @interface
(function_definition declarator: [
  (function_declarator declarator: (qualified_identifier))
  (pointer_declarator declarator: (function_declarator declarator: (qualified_identifier)))
  (reference_declarator (function_declarator declarator: (qualified_identifier)))
] @name) @method
(field_declaration declarator: [
  (function_declarator declarator: [(field_identifier) (operator_name)])
  (pointer_declarator declarator: (function_declarator))
  (reference_declarator (function_declarator))
] @name) @function @prototype
(declaration declarator: [
  (function_declarator declarator: [(destructor_name) (operator_name)])
  (reference_declarator (function_declarator))
] @name) @function @prototype
(template_declaration parameters: (_) @decorator)
(template_declaration (requires_clause) @decorator)

;; roles
(raw_string_literal) @string

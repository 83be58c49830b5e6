SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  defaultModelsExpandDepth: -1, // each route shows its own schemas, and listing all is slow
  validatorUrl: null,
});

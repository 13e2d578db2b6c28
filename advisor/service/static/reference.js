// Starts Swagger UI.
const spec = await (await fetch("openapi.json")).json();
spec.info.description += `\n\nSend a table as the body, or as a multipart file named \`file\`. Each query parameter of an
upload may be a form field instead. For programs: [openapi.json](openapi.json).`;

// The schema has each option in the query and in the form. The viewer would send both, and the two would conflict.
for (const operation of Object.values(spec.paths).flatMap(Object.values)) {
  const form = operation.requestBody?.content["multipart/form-data"]?.schema;
  if (form) form.properties = { file: form.properties.file };
}

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUIBundle({ spec, dom_id: "#reference", validatorUrl: null }); // the default validator is on another host

"""The page at /docs: Swagger UI, with forms that start empty."""

from string import Template

from fastapi import Request
from fastapi.responses import HTMLResponse

STATIC_URL = "/docs/static"

# Swagger UI fills each field of a form with a value made up from its type, such as `separator=string`, and sends it.
# An OpenAPI document can stop that only with examples that break its own schemas, so a plugin does.
# It also clears the body when its media type changes, or a form's fields would be left in the JSON editor.
_PAGE = Template("""<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>Gainwood API</title>
  <link rel="stylesheet" href="$static/swagger-ui.css">
  <link rel="icon" href="$static/favicon.png">
</head>
<body>
  <div id="swagger-ui"></div>
  <script src="$static/swagger-ui-bundle.js"></script>
  <script>
    const withEmptyForms = (RequestBody, { React }) => (props) => {
      const isForm = props.contentType === "multipart/form-data";
      const fn = isForm ? { ...props.fn, getSampleSchema: () => undefined } : props.fn;
      return React.createElement(RequestBody, { ...props, fn });
    };
    const withBodyCleared = (setContentType, { oas3Actions }) => (change) => {
      oas3Actions.setRequestBodyValue({ value: undefined, pathMethod: change.pathMethod });
      return setContentType(change);
    };
    const plugin = {
      wrapComponents: { RequestBody: withEmptyForms },
      statePlugins: { oas3: { wrapActions: { setRequestContentType: withBodyCleared } } },
    };
    SwaggerUIBundle({
      url: '$root/openapi.json',
      dom_id: "#swagger-ui",
      deepLinking: true,
      showCommonExtensions: true,
      validatorUrl: null,
      plugins: [plugin],
    });
  </script>
</body>
</html>
""")


async def swagger_page(request: Request) -> HTMLResponse:
    root = request.scope.get("root_path", "")
    return HTMLResponse(_PAGE.substitute(root=root, static=root + STATIC_URL))

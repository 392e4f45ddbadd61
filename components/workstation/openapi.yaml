openapi: 3.1.0
info:
  title: Workstation API
  version: 1.0.0
  description: |
    What secopslog:index:Workstation needs of a company's API. Paths follow the
    configured address, which may have a path of its own. Replies may hold more
    fields than those given here, and at most 1 MiB.

    The client repeats any request after a lost connection, a time-out, 429, or
    a 5xx other than 501. It follows a redirect only to the same scheme, host
    and port, and only if the method is kept.
security:
  - {}
  - token: []
paths:
  /workstations:
    post:
      operationId: create
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: |
            The same on every attempt at one creation, also in a later deployment.
            The server must answer a key that it has seen with the workstation it
            made then. While it is still making it, it waits or answers 503.
          schema: {type: string, minLength: 1}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, dept]
              additionalProperties: false
              properties:
                name: {$ref: "#/components/schemas/Text"}
                dept: {$ref: "#/components/schemas/Text"}
      responses:
        2XX:
          description: The workstation exists.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Allocation"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
  /workstations/{id}:
    parameters:
      - name: id
        in: path
        required: true
        description: Percent-encoded as one segment, so a slash arrives as %2F.
        schema: {type: string}
    get:
      operationId: read
      responses:
        "200":
          description: The workstation as it is now.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Allocation"
                  - required: [name, dept]
                    properties:
                      name: {$ref: "#/components/schemas/Text"}
                      dept: {$ref: "#/components/schemas/Text"}
        "404": {$ref: "#/components/responses/Gone"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    patch:
      operationId: rename
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              additionalProperties: false
              properties:
                name: {$ref: "#/components/schemas/Text"}
      responses:
        2XX:
          description: Renamed. The id and the address are unchanged. A body is not read.
        "404": {$ref: "#/components/responses/Gone"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: delete
      responses:
        2XX:
          description: Deleted. A body is not read.
        "404": {$ref: "#/components/responses/Gone"}
        "410": {$ref: "#/components/responses/Gone"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  schemas:
    Text: {type: string, minLength: 1}
    Allocation:
      type: object
      required: [id, allocatedIp]
      properties:
        id:
          type: [string, integer]
          not: {enum: ["", ".", ".."]}
        allocatedIp:
          type: string
          anyOf: [{format: ipv4}, {format: ipv6}]
  responses:
    Gone:
      description: |
        There is no such workstation. The reply must not be text/html: the client
        takes a web page to come from a proxy or a wrong address, and fails rather
        than forget a workstation that may exist.
    Busy:
      description: Try again later.
      headers:
        Retry-After:
          description: Seconds or a date. The client waits that long, or gives up if it is over two minutes.
          schema: {type: string}
    Failure:
      description: The start of the body is shown to the user, unless it is a web page.

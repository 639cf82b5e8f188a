openapi: 3.0.3
info:
  title: Lending Library REST API
  version: 1.10
  description: Books, and who has borrowed them.
servers:
  - url: https://{region}.example.com/v1
    variables:
      region: { default: eu }
tags:
  - { name: Books, description: The catalogue. }
security:
  - key: []
paths:
  /books:
    get:
      tags: [Books]
      operationId: listBooks
      summary: List books
      description: >
        Books in the order in which they were bought, newest first. A book that has been lost stays
        in the list for a year, so that its [loans](https://example.com/docs/loans) can still be found.
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
        - { name: genre, in: query, explode: false, schema: { type: array, items: { $ref: "#/components/schemas/genre" } } }
        - { name: "bought>", in: query, schema: { type: string, format: date, default: 2020-01-31 } }
        - { name: X-Api-Key, in: header, required: true, schema: { type: string } }
      responses:
        200:
          description: A page of books.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/book" } }
              example: [{ id: 1, title: Kokoro }]
    post:
      tags: [Books]
      operationId: createBook
      summary: Add a book
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/book" }
      responses:
        201:
          description: The book.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/book" }
  /books/{id}/cover:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    put:
      tags: [Books]
      operationId: setCover
      summary: "Replace the cover: 表紙"
      servers: [{ url: "https://uploads.example.com" }]
      requestBody:
        required: true
        content:
          image/png:
            schema: { type: string, format: binary }
      responses:
        204: { description: Done. }
  /loans/{loan-id}:
    delete:
      deprecated: true
      description: |
        End a loan.

        - The book goes back on its shelf.
        - Any fine stays.
      parameters:
        - { name: loan-id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        204: { description: Done. }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Api-Key }
  schemas:
    genre: { type: string, enum: [fiction, poetry, "no", 1984] }
    shelf:
      description: A place for books, which may stand inside another.
      required: [code]
      properties:
        code: { type: string, pattern: '^[A-Z]\d+$' }
        within: { $ref: "#/components/schemas/shelf" }
    book:
      type: object
      required: [id, title]
      properties:
        id: { type: integer, readOnly: true }
        title: { type: string, maxLength: 200, description: "As printed, on the spine." }
        genre: { $ref: "#/components/schemas/genre" }
        shelf:
          nullable: true
          allOf: [{ $ref: "#/components/schemas/shelf" }]
        isbn:
          oneOf: [{ type: string }, { type: integer }]

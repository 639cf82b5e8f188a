# Imported from an OpenAPI description. Edit freely: `toolcast import --update` keeps your changes.
catalog: 1

server:
  name: lending-library
  title: Lending Library REST API
  version: "1.10"
  description: Books, and who has borrowed them.
  tool_names: portable

bounds: { string: 1000000, list: 10000, map: 10000 }

scopes:
  lending-library:read: Read data from Lending Library REST API.
  lending-library:write: Create, change and delete data in Lending Library REST API.

x-upstreams:
  # LENDING_LIBRARY_API_KEY holds the whole value of `X-Api-Key`.
  api: &api
    url: https://eu.example.com/v1
    auth: { env: LENDING_LIBRARY_API_KEY, header: X-Api-Key, optional: true }
    next_page: link
    reply_headers: { total: X-Total-Count }
  # LENDING_LIBRARY_API_KEY holds the whole value of `X-Api-Key`.
  uploads: &uploads
    url: https://uploads.example.com
    auth: { env: LENDING_LIBRARY_API_KEY, header: X-Api-Key, optional: true }
    next_page: link
    reply_headers: { total: X-Total-Count }

products:
  books:
    title: Books
    description: The catalogue.
    upstream: *api
    tools:
      list:
        description: >-
          List books. Books in the order in which they were bought, newest first. A book that has
          been lost stays in the list for a year, so that its loans can still be found.
        scope: lending-library:read
        http:
          request: GET /books
          query: { genre: { field: genre, style: comma }, bought>: bought_gt }
        input:
          limit?: { type: integer, min: 1, max: 100, default: 20, fill: false }
          genre?: [Genre]
          bought_gt?: { type: date, default: "2020-01-31", fill: false }

      create:
        description: Add a book
        scope: lending-library:write
        http: POST /books
        input:
          title: { type: string, max: 200, description: "As printed, on the spine." }
          genre?: Genre
          shelf?: { type: Shelf, nullable: true }
          isbn?: { any_of: [string, integer] }

  books_uploads:
    title: Books
    description: The catalogue.
    prefix: books
    upstream: *uploads
    tools:
      set_cover:
        description: "Replace the cover: 表紙"
        scope: lending-library:write
        http:
          request: PUT /books/{id}/cover
          body: body
          content_type: image/png
        input: { id: integer, body: file }

  loans:
    upstream: *api
    tools:
      delete_by_loan_id:
        description: |-
          Deprecated: End a loan.

          - The book goes back on its shelf.
          - Any fine stays.
        scope: lending-library:write
        http: DELETE /loans/{loan-id}
        input: { loan-id: uuid }

types:
  Genre: { enum: [fiction, poetry, "no", "1984"] }
  Shelf:
    description: A place for books, which may stand inside another.
    fields: { code: { type: string, pattern: '^[A-Z]\d+$' }, within?: Shelf }

# Kept by `toolcast import --update`, to tell your edits from the API's changes.
x-imported:
  name: lending-library
  operations:
    DELETE /loans/{loan-id}: "22d9fe8a"
    GET /books: "276042e6"
    POST /books: "b192363a"
    PUT /books/{id}/cover: "e1f47dc1"
  types:
    Genre: "84adbfbc"
    Shelf: "84514839"
  upstreams:
    api: "a9bc11f5"
    uploads: "8e7dd30c"

# Every protocol feature in one catalog. The names that start with `test`, and those of the job
# tools, are the ones that the official conformance suite calls.
catalog: 1

server:
  name: conformance
  title: toolcast conformance example
  description: A small server that uses every part of the protocol that toolcast speaks.
  list_changes: true

errors:
  not_found:
    meaning: No planet or job has that name or id.
    fix: Use a name from `list_planets`, or the id that the job started with.
  out_of_order:
    meaning: The tool exists to show what a failure looks like.
    fix: Call another tool.

types:
  Planet:
    name: string
    order: { type: integer, min: 1, max: 8, description: "Its place, counted from the Sun." }
  Job:
    job_id: uuid
    status: { enum: [working, input_required, completed, failed, cancelled] }
    created_at: timestamp
    updated_at: timestamp
    questions: { list: string, description: The answers that `answer_job` must still be given. }
    result?: { fields: { summary: string } }
    error?: { fields: { code: string, message: string } }
  Approval: { confirm: boolean }
  Signature: { name: string }

products:
  basics:
    description: Each kind of result, resource and prompt.
    prefix: false
    scope: []
    tools:
      test_simple_text: { description: Answer with a line of text., effect: read }
      test_image_content: { description: Answer with a picture of one red pixel., effect: read }
      test_audio_content: { description: Answer with a moment of silence., effect: read }
      test_embedded_resource: { description: Answer with a resource's contents., effect: read }
      test_multiple_content_types:
        description: Answer with text, a picture and a resource at once.
        effect: read
      resource_link: { description: Answer with a link to a resource., effect: read }
      test_error_handling: { description: Always fail., effect: read }
      panic: { description: Panic in the handler., effect: read }
      test_tool_with_progress:
        description: Report progress three times, then answer.
        effect: read
        progress: true
      test_logging_tool:
        description: Write a line to the server's own log, which no client is sent.
        effect: read
      greet:
        description: Greet someone by name.
        effect: read
        input: { name: string }
      locate:
        description: Say which region a call was for. A proxy can route on the header.
        effect: read
        input:
          region: { type: string, mcp_header: Region }
      json_schema_2020_12_tool:
        description: Check a contact card against a schema that the type language cannot express.
        effect: read
        input:
          schema:
            $schema: https://json-schema.org/draft/2020-12/schema
            type: object
            $defs:
              address:
                $anchor: addressDef
                type: object
                properties: { street: { type: string }, city: { type: string } }
            properties:
              name: { type: string }
              address: { $ref: "#/$defs/address" }
              contactMethod: { type: string, enum: [phone, email] }
              phone: { type: string }
              email: { type: string }
            allOf:
              - anyOf: [{ required: [phone] }, { required: [email] }]
            if: { properties: { contactMethod: { const: phone } }, required: [contactMethod] }
            then: { required: [phone] }
            else: { required: [email] }
            additionalProperties: false
    resources:
      text:
        uri: test://static-text
        description: A fixed line of text.
        mime_type: text/plain
        text: This text never changes.
      pixel:
        uri: test://static-binary
        description: A picture of one red pixel.
        mime_type: image/png
        base64: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC
      record:
        uri: test://template/{id}/data
        description: A record that is made from its id.
        input: { id: string }
        output: { id: string, data: string }
    prompts:
      test_simple_prompt:
        description: A prompt with no arguments.
        text: Say what this server can do.
      test_prompt_with_arguments:
        description: Compare two things. Planets' names complete.
        input: { arg1: string, arg2: string }
        complete: true
      test_prompt_with_embedded_resource:
        description: Ask for a summary of a resource.
        input: { resourceUri: string }
      test_prompt_with_image:
        description: Ask about a picture.

  planets:
    description: Structured results.
    prefix: false
    scope: []
    tools:
      get_planet:
        description: One planet, by its name.
        effect: read
        input: { name: string }
        output: Planet
        resource: test://planets/{name}
      list_planets:
        description: The planets, from the Sun outwards.
        effect: read
        input:
          limit: { type: integer, min: 1, max: 8, default: 8 }
        output: [Planet]

  questions:
    description: Calls that need an answer from the client before they can finish.
    prefix: false
    scope: []
    asks:
      user_name: { message: "What is your name?", form: { name: string } }
      colour: { message: "Which colour do you like best?", form: { color: string } }
      confirm: { message: "Shall we go on?", form: { ok: boolean } }
      user_context: { message: "What is the conversation about?", form: { context: string } }
      capital_question: { message: Name the capital of France., sample: 100 }
      greeting: { message: Write a short greeting., sample: 50 }
      client_roots: { roots: true }
    tools:
      test_input_required_result_elicitation:
        description: Ask the person's name, and greet them.
        effect: read
        rust_name: ask_name
      test_streaming_elicitation:
        description: Report progress, then ask the person's name.
        effect: read
        progress: true
        rust_name: report_and_ask
      test_input_required_result_sampling:
        description: Put a question to the client's model.
        effect: read
        rust_name: ask_model
      test_missing_capability:
        description: Have the client's model write a greeting. A client with no model is refused.
        effect: read
        rust_name: need_model
      test_input_required_result_list_roots:
        description: List the client's folders.
        effect: read
        rust_name: ask_roots
      test_input_required_result_request_state:
        description: Ask whether to go on.
        effect: read
        rust_name: ask_to_go_on
      test_input_required_result_multiple_inputs:
        description: Ask the person, the model and the client in one round.
        effect: read
        rust_name: ask_together
      test_input_required_result_multi_round:
        description: Ask two questions, the second worded from the first answer.
        effect: read
        rust_name: ask_in_turn
      test_input_required_result_capabilities:
        description: Ask the person if the client can show a form, and otherwise its model.
        effect: read
        rust_name: ask_whoever_can
      test_input_required_result_tampered_state:
        description: Run only once the person has agreed.
        effect: read
        confirm: Run this tool?
        rust_name: run_if_agreed
      demote_planet:
        description: Word the announcement that a planet is now a dwarf, once the person agrees.
        effect: write
        confirm: Demote {name}?
        input: { name: string }
    prompts:
      test_input_required_result_prompt:
        description: Ask what the conversation is about, then open it.
        rust_name: open_conversation

  work:
    description: Jobs that outlive their call, which clients see as tasks.
    prefix: false
    scope: []
    asks:
      approval: { message: "Go ahead?", form: { confirm: boolean } }
      signature: { message: "In whose name?", form: { name: string } }
    jobs:
      get: get_job
      cancel: cancel_job
      update: answer_job
      id: job_id
      created_at: created_at
      updated_at: updated_at
      questions: questions
      result: result
      ttl: 1h
      poll: 100ms
    tools:
      slow_compute:
        description: Start a job that takes as long as you say.
        effect: write
        task: optional
        input:
          seconds: { type: integer, min: 0, max: 600 }
          label: { type: string, default: unnamed }
        output: Job
      failing_job:
        description: Start a job that ends in a tool error.
        effect: write
        task: only
        output: Job
      protocol_error_job:
        description: Start a job that ends in a fault of the server's own.
        effect: write
        task: required
        output: Job
      confirm_delete:
        description: Start a job that asks whether a file may go, and reports the decision.
        effect: write
        task: required
        input: { filename: string }
        output: Job
      multi_input:
        description: Start a job that waits for two answers.
        effect: write
        task: required
        output: Job
      test_tool_with_task:
        description: Ask the person's name, then start a job that greets them.
        effect: write
        task: required
        output: Job
      get_job:
        description: The state of a job.
        effect: read
        input: { job_id: uuid }
        output: Job
      answer_job:
        description: Answer any of a job's questions.
        effect: write
        input: { job_id: uuid, approval?: Approval, signature?: Signature }
        output: Job
      cancel_job:
        description: Stop a job that has not ended.
        effect: destroy
        idempotent: true
        input: { job_id: uuid }
        output: Job

  seasons:
    description: A tool and a prompt that come and go while the server runs.
    prefix: false
    scope: []
    tools:
      test_trigger_tool_change:
        description: Withdraw `seasonal_tool`, or bring it back.
        effect: write
        rust_name: toggle_tool
      test_trigger_prompt_change:
        description: Withdraw `seasonal_prompt`, or bring it back.
        effect: write
        rust_name: toggle_prompt
      seasonal_tool: { description: Answer while it is in season., effect: read }
    prompts:
      seasonal_prompt: { description: Offered while it is in season., text: "What is in season?" }

asyncapi: 3.0.0
info:
  title: Umpire
  version: '1'
  description: |
    Umpire's NATS subjects, seen from the worker. `umpire` is the default prefix. Subjects that are
    not request and reply are kept in JetStream streams. Unknown fields are ignored.
defaultContentType: application/json

servers:
  local:
    host: 127.0.0.1:4222
    protocol: nats

channels:
  conflicted:
    address: umpire.conflicted.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      conflict-event: {$ref: '#/components/messages/conflict-event'}
  tested:
    address: umpire.tested.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      tested: {$ref: '#/components/messages/tested'}
  candidate:
    address: umpire.candidate.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      outcome: {$ref: '#/components/messages/outcome'}
  escalation:
    address: umpire.escalation.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      outcome: {$ref: '#/components/messages/outcome'}
  skipped:
    address: umpire.skipped.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      outcome: {$ref: '#/components/messages/outcome'}
  collision:
    address: umpire.collision.{repo}
    parameters:
      repo: {$ref: '#/components/parameters/repo'}
    messages:
      collision: {$ref: '#/components/messages/collision'}
  rejected:
    address: umpire.rejected
    messages:
      rejected: {$ref: '#/components/messages/rejected'}
  radar-report:
    address: umpire.radar.report
    messages:
      radar-report: {$ref: '#/components/messages/radar-report'}
  radar-end:
    address: umpire.radar.end
    messages:
      radar-end: {$ref: '#/components/messages/radar-end'}
  radar-act:
    address: umpire.radar.act
    messages:
      radar-act: {$ref: '#/components/messages/radar-act'}
  radar-view:
    address: umpire.radar.view
    messages:
      radar-look: {$ref: '#/components/messages/radar-look'}
  ladder:
    address: umpire.ladder
    messages:
      ladder-input: {$ref: '#/components/messages/ladder-input'}
  settle:
    address: umpire.settle
    messages:
      settle: {$ref: '#/components/messages/settle'}
  inbox:
    address: null
    description: The reply subject that a request names.
    messages:
      radar-reply: {$ref: '#/components/messages/radar-reply'}
      radar-acted: {$ref: '#/components/messages/radar-acted'}
      radar-view: {$ref: '#/components/messages/radar-view'}
      ladder-verdict: {$ref: '#/components/messages/ladder-verdict'}
      settled: {$ref: '#/components/messages/settled'}
      request-error: {$ref: '#/components/messages/request-error'}

operations:
  conflicted:
    summary: A merge request that the queue could not merge. Publish it with JetStream.
    action: receive
    channel: {$ref: '#/channels/conflicted'}
  tested:
    summary: How a candidate's tests went. A failure escalates as `tests_failed`.
    action: receive
    channel: {$ref: '#/channels/tested'}
  candidate:
    summary: A proposed merge, which the queue must test.
    action: send
    channel: {$ref: '#/channels/candidate'}
  escalation:
    summary: A merge request that needs its agent or a person.
    action: send
    channel: {$ref: '#/channels/escalation'}
  skipped:
    summary: Umpire did not judge; the queue does what it would have done.
    action: send
    channel: {$ref: '#/channels/skipped'}
  collision:
    summary: A collision between two work sessions was raised or changed.
    action: send
    channel: {$ref: '#/channels/collision'}
  rejected:
    summary: Why a message could not be read, and where it is stored.
    action: send
    channel: {$ref: '#/channels/rejected'}
  radar-report:
    summary: A work session's report, which is also its heartbeat.
    action: receive
    channel: {$ref: '#/channels/radar-report'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/radar-reply'
        - $ref: '#/channels/inbox/messages/request-error'
  radar-end:
    summary: Ends a work session.
    action: receive
    channel: {$ref: '#/channels/radar-end'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/radar-reply'
        - $ref: '#/channels/inbox/messages/request-error'
  radar-act:
    summary: Re-briefs, accepts, pauses or resumes.
    action: receive
    channel: {$ref: '#/channels/radar-act'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/radar-acted'
        - $ref: '#/channels/inbox/messages/request-error'
  radar-view:
    summary: Asks for the live sessions and their collisions.
    action: receive
    channel: {$ref: '#/channels/radar-view'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/radar-view'
        - $ref: '#/channels/inbox/messages/request-error'
  ladder:
    summary: Asks whether two changes can run in parallel.
    action: receive
    channel: {$ref: '#/channels/ladder'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/ladder-verdict'
        - $ref: '#/channels/inbox/messages/request-error'
  settle:
    summary: Records how an escalation was settled, and with `compose` finishes the merge.
    action: receive
    channel: {$ref: '#/channels/settle'}
    reply:
      channel: {$ref: '#/channels/inbox'}
      messages:
        - $ref: '#/channels/inbox/messages/settled'
        - $ref: '#/channels/inbox/messages/request-error'

components:
  parameters:
    repo:
      description: A repository's name in the worker's configuration, never a path or URL.
  messages:
    conflict-event:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/conflict-event.schema.json}
    tested:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/tested.schema.json}
    outcome:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/outcome.schema.json}
    collision:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/collision.schema.json}
    rejected:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/rejected.schema.json}
    radar-report:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-report.schema.json}
    radar-reply:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-reply.schema.json}
    radar-end:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-end.schema.json}
    radar-act:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-act.schema.json}
    radar-acted:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-acted.schema.json}
    radar-look:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-look.schema.json}
    radar-view:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/radar-view.schema.json}
    ladder-input:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/ladder-input.schema.json}
    ladder-verdict:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/ladder-verdict.schema.json}
    settle:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/settle.schema.json}
    settled:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/settled.schema.json}
    request-error:
      payload:
        schemaFormat: application/schema+json;version=draft-07
        schema: {$ref: ../schemas/request-error.schema.json}

//! What each provider is sent, and how its reply is read.

use super::*;

#[tokio::test]
async fn each_provider_gets_the_schema_and_key_and_reports_usage() {
    let wires = [
        ("/v1/chat/completions", "authorization", "/max_tokens"),
        ("/v1/messages", "x-api-key", "/max_tokens"),
        ("/api/chat", "authorization", "/options/num_predict"),
    ];
    for (provider, (path, header, limit)) in Provider::ALL.into_iter().zip(wires) {
        let server = ScriptedModel::always(Reply::Text("{}".to_owned()));
        let model = client(ModelConfig {
            provider,
            key_env: Some("GATEWAY_KEY".to_owned()),
            ..settings(server.url())
        });
        let response = ask(&model).await;
        assert_eq!(response.text.as_deref(), Ok("{}"));
        assert_eq!((response.tokens.input, response.tokens.output), (500, 50));
        let request = &server.requests()[0];
        assert_eq!(request.path, path);
        assert!(request.headers[header].to_str().unwrap().ends_with(KEY));
        assert_eq!(request.choices(), ["both", "none"]);
        assert_eq!(request.body.pointer(limit), Some(&json!(2000)));
        assert_eq!(request.body.get("temperature"), None);

        server.switch_to(Reply::CutOff("{}".to_owned()));
        assert!(failure(&model).await.contains("cut off"));
    }
}

#[tokio::test]
async fn another_server_gets_no_key_unasked_and_its_refusal_says_so() {
    for provider in Provider::ALL {
        let server = ScriptedModel::always(Reply::error(401, "no_key"));
        let model = client(ModelConfig {
            provider,
            ..settings(server.url())
        });
        assert!(failure(&model).await.contains("`key_env`"));
        let headers = &server.requests()[0].headers;
        assert!(
            !headers
                .values()
                .any(|it| it.to_str().unwrap().contains(KEY))
        );
    }
}

#[tokio::test]
async fn a_feature_that_the_server_refuses_is_left_out_from_then_on() {
    for (provider, words, field, value) in [
        (
            Provider::OpenAi,
            "This response_format type is unavailable now",
            "response_format",
            json!({"type": "json_object"}),
        ),
        (
            Provider::Ollama,
            "small does not support thinking",
            "think",
            Value::Null,
        ),
    ] {
        let refusal = json!({"error": {"message": words}}).to_string();
        let refusal = Reply::Raw(400, Vec::new(), refusal);
        let server = ScriptedModel::playing([refusal.clone()], Reply::Text("{}".to_owned()));
        let model = client(ModelConfig {
            provider,
            reasoning_effort: Some("low".to_owned()),
            ..settings(server.url())
        });
        assert!(ask(&model).await.text.is_ok());
        server.switch_to(refusal);
        assert!(failure(&model).await.contains(words));
        assert_eq!(server.calls(), 3);
        for request in &server.requests()[1..] {
            assert_eq!(request.body[field], value);
            assert!(
                request.body.to_string().contains("enum"),
                "the schema is told"
            );
        }
    }
}

#[tokio::test]
async fn a_reply_in_parts_is_its_text_without_its_thoughts() {
    let content = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "{"},
        {"type": "text", "text": "}"},
    ]);
    let reply = json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]});
    let server = ScriptedModel::always(Reply::Raw(200, Vec::new(), reply.to_string()));
    let response = ask(&client(settings(server.url()))).await;
    assert_eq!(response.text.as_deref(), Ok("{}"));
}

#[tokio::test]
async fn the_key_follows_no_redirect_and_appears_in_no_error() {
    let elsewhere = ScriptedModel::always(Reply::Agree);
    let moved = vec![("location", elsewhere.url().to_owned())];
    let body = json!({"error": {"message": format!("bad key {KEY}\u{1b}[2J")}});
    let server = ScriptedModel::always(Reply::Raw(307, moved, body.to_string()));
    let config = ModelConfig {
        key_env: Some("OPENAI_API_KEY".to_owned()),
        ..settings(server.url())
    };
    let error = failure(&client(config)).await;
    assert_eq!(error, "the server answered 307: bad key [key] [2J");
    assert_eq!(elsewhere.calls(), 0);
}

#[test]
fn a_hosted_provider_needs_its_key_at_start_up() {
    let config = ModelConfig {
        provider: Provider::Anthropic,
        url: None,
        ..settings("")
    };
    let error = Client::new(config, budget(0, 0), |_| None).err().unwrap();
    assert!(error.to_string().contains("ANTHROPIC_API_KEY"));
}

#[tokio::test]
async fn each_provider_is_told_how_much_to_think() {
    for (provider, effort, place, sent) in [
        (Provider::OpenAi, "low", "/reasoning_effort", json!("low")),
        (
            Provider::Anthropic,
            "low",
            "/output_config/effort",
            json!("low"),
        ),
        (
            Provider::Anthropic,
            "none",
            "/thinking/type",
            json!("disabled"),
        ),
        (Provider::Ollama, "low", "/think", json!("low")),
        (Provider::Ollama, "none", "/think", json!(false)),
    ] {
        let server = ScriptedModel::always(Reply::Text("```json\n{}\n```\n".to_owned()));
        let reasoning_effort = Some(effort.to_owned());
        let model = client(ModelConfig {
            provider,
            reasoning_effort,
            ..settings(server.url())
        });
        assert_eq!(ask(&model).await.text.as_deref(), Ok("{}"));
        assert_eq!(server.requests()[0].body.pointer(place), Some(&sent));
    }
}

#[tokio::test]
async fn a_server_that_wants_the_newer_limit_field_gets_it_from_then_on() {
    let refusal = json!({"error": {
        "message": "Unsupported parameter: 'max_tokens' is not supported with this model. \
                    Use 'max_completion_tokens' instead.",
        "type": "invalid_request_error", "param": "max_tokens", "code": "unsupported_parameter",
    }});
    let server = ScriptedModel::playing([raw(400, refusal.clone())], Reply::Agree);
    let model = client(settings(server.url()));
    assert!(ask(&model).await.text.is_ok());
    server.switch_to(raw(400, refusal));
    assert!(failure(&model).await.contains("Unsupported parameter"));
    let is_new = |it: &umpire_testkit::model::Request| it.body["max_completion_tokens"] == 2000;
    assert_eq!(
        Vec::from_iter(server.requests().iter().map(is_new)),
        [false, true, true]
    );
}

#[tokio::test]
async fn geminis_message_and_wait_are_read_from_its_list() {
    let server = ScriptedModel::always(raw(
        429,
        json!([{"error": {
            "code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED",
            "details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "44s"}],
        }}]),
    ));
    assert!(
        failure(&client(settings(server.url())))
            .await
            .ends_with("your current quota.")
    );
    assert_eq!(server.calls(), 1);
}

#[tokio::test]
async fn a_reply_that_fills_anthropics_context_is_too_large() {
    let server = ScriptedModel::always(raw(
        200,
        json!({
            "type": "message", "role": "assistant", "content": [{"type": "text", "text": "{"}],
            "stop_reason": "model_context_window_exceeded",
            "usage": {"input_tokens": 500, "output_tokens": 50},
        }),
    ));
    let model = client(ModelConfig {
        provider: Provider::Anthropic,
        ..settings(server.url())
    });
    assert!(matches!(
        ask(&model).await.text,
        Err(ModelError::TooLarge(_))
    ));
}

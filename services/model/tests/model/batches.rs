//! The files of questions and answers.

use super::*;

#[test]
fn writers_at_once_leave_each_question_in_the_file_whole_and_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("questions.jsonl");
    let write_all = || {
        let model = Recorded::new(settings(""), Answers::default(), budget(0, 0));
        let model = model.with_questions(Some(file.clone()));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        for number in 0..10 {
            let prompt = prompt(&number.to_string().repeat(9000));
            let response = runtime.block_on(model.complete(&prompt, &Account::default()));
            assert_eq!(response.text, Err(ModelError::Deferred));
        }
    };
    std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(write_all)).map(drop));
    let text = std::fs::read_to_string(&file).unwrap();
    assert_eq!(text.lines().count(), 10);
    for line in text.lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["url"], "/v1/chat/completions");
        let user = line["body"]["messages"][1]["content"].as_str().unwrap();
        assert_eq!(line["custom_id"], prompt(user).id());
    }
}

#[tokio::test]
async fn a_recorded_reply_with_no_usage_is_counted_by_the_tokenizer() {
    let body =
        json!({"choices": [{"finish_reason": "stop", "message": {"content": "hello world"}}]});
    let answered = json!({"custom_id": prompt("Well?").id(), "response": {"body": body}});
    let failed = json!({"custom_id": prompt("No?").id(), "response": null, "error": {}});
    let text = format!("{answered}\r\n{failed}\r\n\r\n");
    let model = Recorded::new(settings(""), Answers::parse(&text).unwrap(), budget(0, 0));
    let response = ask(&model).await;
    assert_eq!(response.text.as_deref(), Ok("hello world"));
    assert_eq!(response.tokens.output, 2);
    let other = model.complete(&prompt("No?"), &Account::default()).await;
    assert_eq!(other.text, Err(ModelError::NotRecorded));
}

#[test]
fn a_faulty_line_of_answers_is_named() {
    let error = Answers::parse("\n{\"custom_id\": \"a\", \"body\": {}}").unwrap_err();
    assert!(error.to_string().starts_with("line 2 "));
}

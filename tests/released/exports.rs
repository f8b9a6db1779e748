//! Names every public item, field, variant and method of version 0.1.0. It passes by compiling.

#![allow(dead_code, deprecated, unused_imports, reason = "naming an item is all that is done")]

macro_rules! fields {
    ($owner:ty: $($field:tt)*) => { const _: fn(&$owner) = |it| { $(let _ = &it.$field;)* }; };
}

macro_rules! variants {
    ($owner:ident: $($name:ident)*) => { const _: () = { use $owner::{$($name as _),*}; }; };
}

macro_rules! members {
    ($owner:ty: $($name:ident)*) => { const _: fn() = || { $(let _ = <$owner>::$name;)* }; };
}

/// A generic method can be named only by calling it.
mod generic_methods {
    use umpire_bus::{Bus, Edit, Key, NatsConfig, Published, Radar, Refusal, Store, Topic};
    use umpire_contracts::Sides;
    use umpire_syntax::{Document, Language};

    fn contracts(sides: Sides<u8>) {
        let _ = sides.map(|it| it).zip(sides).try_map(Ok::<_, ()>);
    }

    fn syntax(document: Document, outline: umpire_syntax::outline::Outline) {
        let _ = Document::parse(document.language(), "", document.limits());
        let _ = (document.reparse(""), Language::of(""));
        outline.visit(&[], |_, _| ());
    }

    fn gate_and_git(gate: umpire_gate::Gate, repository: umpire_git::Repository) {
        let _ = (gate.with([""]), gate.protects(""), gate.protected([""]), gate.pass(""));
        let _ = repository.commits([""]);
    }

    fn model(budget: std::sync::Arc<dyn umpire_model::Budget>) {
        let _ = umpire_model::Client::new(Default::default(), budget, |_| None);
    }

    async fn bus(bus: Bus, published: Published, radar: Radar, store: Store<()>) {
        let _ = (NatsConfig::at(""), published.parse::<()>());
        let _ = bus.publish(Topic::Rejected, "", "", &()).await;
        let _ = (bus.store::<()>(bus.bucket("")).await, bus.ask::<()>("", &()).await);
        let _ = bus.answer("", Default::default(), async |()| Ok::<_, Refusal>(())).await;
        let _ = bus.answer_bytes("", Default::default(), async |_| Ok::<_, Refusal>(())).await;
        let _ = store.update(&Key::new([""]), |_| (Edit::Keep, ())).await;
        radar.run(async {}).await;
    }
}

mod contracts {
    use umpire_contracts::{Bundle, Candidate, Cause, ConflictEvent, DecidedBy, Escalation,
        HunkReport, InlineFile, Label, OptionReport, Outcome, Parent, ResolvedFile, Side, Sides,
        Skipped, StoredObject, Tested, Tokens, VERSION, Verdict};

    variants!(Side: Target Source);
    members!(Side: BOTH other as_str);
    fields!(Sides<String>: base target source);
    members!(Sides<String>: each_ref into_array swapped);
}

mod contracts_event {
    use umpire_contracts::event::{ConflictEvent, InlineFile, Parent, Tested};

    fields!(ConflictEvent: v id repo mr status convoy target source files changed_paths);
    fields!(InlineFile: path base target source);
    fields!(Parent: commit branch agent intent);
    fields!(Tested: v id passed commit detail);
}

mod contracts_ladder {
    use umpire_contracts::ladder::{Confidence, Hardness, LadderInput, LadderVerdict, Lines, Mission,
        Reason, Rung, SharedFile, Touch, TouchedSymbols};

    variants!(Confidence: High Medium Low);
    variants!(Hardness: Soft Hard);
    fields!(LadderInput: v node x y degrees shared_thin_threshold);
    fields!(LadderVerdict: node collision rung confidence shared_files smells deferrals);
    fields!(Lines: start end);
    fields!(Mission: mission files);
    variants!(Reason: DisjointHunks DisjointScenarios SameScenario DisjointSymbols
        SymbolRungDeferred SymbolWaw SymbolRaw NoAnchor);
    variants!(Rung: File Region Semantic Symbol Node);
    fields!(SharedFile: path collision rung reason shared_thin);
    fields!(Touch: path artifact_type hunks changed_scenarios symbols);
    fields!(TouchedSymbols: produced consumed);
}

mod contracts_ledger {
    use umpire_contracts::ledger::{Row, Settle, Settled, SettledHunk};

    fields!(Row: v date a b tier case chose why by met_in repo mr);
    fields!(Settle: v repo id by chose why hunks);
    fields!(Settled: v rows);
    fields!(SettledHunk: path line chose);
}

mod contracts_outcome {
    use umpire_contracts::outcome::{Bundle, Candidate, Cause, DecidedBy, Escalation, HunkReport,
        Label, OptionReport, Outcome, ResolvedFile, Skipped, StoredObject, Tokens, Verdict};

    fields!(Bundle: reference base64 stored);
    fields!(Candidate: tree commit parent bundle files);
    variants!(Cause: PathGated SensitiveContent Clash Uncertain SemanticConflict UnsupportedConflict
        GeneratedFile TooLarge NoModel ModelUnavailable BudgetExhausted RepositoryUnavailable
        TestsFailed TooManyCandidates WorkerFailed);
    variants!(DecidedBy: Rule Model Precedent Veto Doubt);
    fields!(Escalation: cause detail next paths);
    fields!(HunkReport: path line symbol label choice decided_by reason sides options tokens model
        prompt);
    variants!(Label: Independent Redundant Clash);
    fields!(OptionReport: name text veto);
    fields!(Outcome: v id repo mr verdict convoy target source hunks tokens unchecked warnings
        stored);
    members!(Outcome: of);
    fields!(ResolvedFile: path content);
    fields!(Skipped: reason);
    fields!(StoredObject: bucket name);
    fields!(Tokens: input output);
    members!(Tokens: total);
    variants!(Verdict: Candidate Escalation Skipped);
}

mod contracts_radar {
    use umpire_contracts::radar::{Act, ActReply, Action, Attention, Change, Collision, Dependency,
        DependencyOrigin, Derived, Disposition, End, Fingerprint, Look, MoveOrigin, Moved, Relation,
        Report, ReportReply, Session, Severity, Status, View};

    fields!(Act: v repo action collision session);
    fields!(ActReply: v session collision);
    variants!(Action: Rebrief Accept Pause Resume);
    fields!(Attention: repo collision disposition urgency headline body);
    variants!(Change: Removed Signature Modified);
    fields!(Collision: v id revision repo source_session source_label affected_session
        affected_label symbol path change change_origin relation dependency_origin severity status
        detail what_changed what_was_expected recommended_action source_notice affected_notice
        closed_because blast_radius raised_at updated_at);
    fields!(Dependency: symbol path relation uncertain fingerprint);
    variants!(DependencyOrigin: Declared Inferred);
    fields!(Derived: moved depends_on blast_radius);
    variants!(Disposition: Intervene Review);
    fields!(End: v repo session);
    fields!(Fingerprint: shape body);
    fields!(Look: v repo collision);
    variants!(MoveOrigin: Derived Claimed);
    fields!(Moved: symbol path change before after compatible fingerprint);
    variants!(Relation: Implements Extends Tests Uses);
    fields!(Report: v repo session label base head moved depends_on derived);
    fields!(ReportReply: v session collisions omitted notices warnings);
    fields!(Session: repo session label live paused started_at seen_at dependencies_current
        rebrief_recommended);
    variants!(Severity: High Medium Low);
    members!(Severity: as_str);
    variants!(Status: Open Rebriefed Accepted Resolved Stale);
    members!(Status: is_closed as_str);
    fields!(View: v sessions collisions omitted attention);
}

mod contracts_schemas {
    use umpire_contracts::schemas::{ALL, Entry};
}

mod contracts_service {
    use umpire_contracts::service::{Rejected, RejectionCause, RequestError};

    fields!(Rejected: v subject id cause reason stored);
    variants!(RejectionCause: Unreadable TooLarge IdReused UnknownCandidate);
    fields!(RequestError: v code error);
}

mod syntax {
    use umpire_syntax::{Document, Language, Limits, ParseError};

    members!(Document: language text limits has_errors);
    variants!(Language: Rust Python JavaScript TypeScript Tsx Go Java C Cpp CSharp Ruby Json Yaml
        Toml Markdown);
    members!(Language: all name is_code);
    fields!(Limits: parse_time nesting);
    variants!(ParseError: TooSlow TooDeep);
}

mod syntax_outline {
    use umpire_syntax::outline::{Genre, Number, Outline, Part, Role, heading};

    variants!(Genre: Changelog People Prose Settings Manifest Other);
    members!(Genre: of is_prose);
    fields!(Number: value identifies);
    members!(Outline: new revised genre language text root errors);
    fields!(Part<'static>: range kind role key names number separator tail is_final);
    members!(Part<'static>: of_lines of_words file text bare_text tail_text end indent has_lead lead
        unwrapped detach_first parts is_nested takes_commas is_exact is_broken is_like);
    variants!(Role: Token Comment Attribute Decorator Import Declaration Key Member Local Case Entry
        Element Section Other);
}

mod syntax_outline_words {
    use umpire_syntax::outline::words::{Class, Word, loose_words, squeezed, terms, words};

    variants!(Class: Name Number Quoted Operator Mark);
    fields!(Word<'static>: text range class);
}

mod syntax_scenarios {
    use umpire_syntax::scenarios::{Block, blocks};

    fields!(Block: name lines governs);
}

mod syntax_symbols {
    use umpire_syntax::symbols::{Arguments, Definition, Import, Imported, Kind, Need, Owner,
        Parameter, Reference, Relation, Symbols};

    fields!(Arguments: positional named is_open is_literal);
    fields!(Definition: name container kind is_member is_local is_declaration signature parameters
        result type_name guard supertypes import range lines scope);
    members!(Definition: qualified_name owner);
    fields!(Import: module what);
    variants!(Imported: Module Name All);
    variants!(Kind: Module Type Extension Function Macro Variable Field Variant Parameter Import);
    members!(Kind: noun);
    variants!(Need: Required Optional Rest);
    variants!(Owner: Nothing This Path Expression);
    fields!(Parameter: name type_text need by_name_only);
    fields!(Reference: name owner relation arguments within offset line);
    variants!(Relation: Uses Extends Implements);
    fields!(Symbols: language package definitions references imports unread);
    members!(Symbols: of named binding sees_members enclosing_type);
}

mod gate {
    use umpire_gate::{BadPattern, Gate, GateConfig, POLICY_FILE, Pass, marked_never_surface,
        sensitive};

    members!(Gate: new);
    fields!(GateConfig: protect also_protect);
    members!(GateConfig: patterns);
    members!(Pass<'static>: policy_file path);
}

mod git {
    use umpire_git::{CANDIDATE_REF, Change, Entry, Error, Merge, Mirror, Mode, NewCommit, NewFile,
        ObjectId, Operation, OtherConflict, PastMerge, Renames, Repository, Result, SCRATCH_PREFIX,
        SampleBranch, Scratch, Segment, Stopped, Temporary, TextConflict, TreeFile, Workplace,
        Worktree, merge_texts, segments, version};

    fields!(Change: path old_path old new);
    fields!(Entry: mode id);
    variants!(Error: Start Failed TooSlow TooMuchOutput Unexpected BadId NoCommit NoObject Unrelated
        TooLarge Unsupported Io);
    fields!(Merge: tree texts others);
    members!(Merge: conflicted);
    members!(Mirror: new with probe sweep);
    variants!(Mode: File Executable Symlink Submodule Folder);
    members!(Mode: is_file octal);
    fields!(NewCommit: commit tree parent);
    fields!(NewFile: path content);
    members!(ObjectId: from_hex as_str short);
    variants!(Operation: Merge Rebase CherryPick);
    members!(Operation: name);
    fields!(OtherConflict: kind paths);
    fields!(PastMerge: commit target source author time subject body);
    variants!(Renames: Ignore Detect DetectExcept);
    members!(Repository: open path stopped worktree common_folder unbundle create_branch sample);
    fields!(SampleBranch<'static>: name author message files);
    members!(Scratch: new past_merges commits_to first_parent read blob has entry list paths merge
        merge_from changed_lines diff merge_bases commit bundle hand_over);
    variants!(Segment: Merged Conflict);
    members!(Segment: has_conflicted_base);
    fields!(Stopped: operation target source);
    members!(Stopped: unmerged edited take_from);
    members!(Temporary: empty borrowing repository path commit_sides unbundle check_out);
    fields!(TextConflict: path blobs);
    fields!(TreeFile: path mode content);
    fields!(Workplace: folder timeout);
    fields!(Worktree: top git_folder);
    members!(Worktree: branch changed read);
}

mod model {
    use umpire_model::{Account, Answers, AnswersError, Budget, BudgetConfig, BudgetError, Cache,
        Client, LimitField, MemoryBudget, MemoryCache, Meter, Model, ModelConfig, ModelError,
        Prompt, Provider, Recorded, Reservation, Response, SetupError, WhenExhausted};

    fields!(Account: convoy agent);
    members!(Answers: parse);
    members!(dyn Budget: config used take adjust meters check reserve settle);
    fields!(BudgetConfig: per_convoy per_agent default default_period warn_percent when_exhausted
        convoys agents);
    members!(BudgetConfig: unlimited meters meter);
    variants!(BudgetError: Exhausted Unavailable);
    members!(dyn Cache: get put);
    variants!(LimitField: MaxTokens MaxCompletionTokens);
    members!(MemoryBudget: new);
    fields!(Meter: owner since limit);
    members!(Meter: key);
    members!(dyn Model: name identity complete);
    fields!(ModelConfig: name provider url key_env timeout retries retry_wait cooldown concurrency
        requests_per_minute tokens_per_minute max_input_tokens max_output_tokens limit_field
        temperature reasoning_effort);
    variants!(ModelError: Unavailable Budget TooLarge Unusable Deferred NotRecorded);
    fields!(Prompt: system user schema);
    members!(Prompt: id cache_key);
    variants!(Provider: OpenAi Anthropic Ollama);
    members!(Recorded: new with_questions);
    members!(Reservation: tokens);
    fields!(Response: text tokens warnings);
    members!(Response: free);
    variants!(SetupError: NoName Address NoKey Key Http);
    variants!(WhenExhausted: Escalate RulesOnly);
}

mod collisions_claims {
    use umpire_collisions::claims::{Claim, Collision, Excuse, Excused, Gathered, Kind, Layout,
        Links, MAX_PAIRS, Problem, Report, Tree, check, gather};

    fields!(Claim: layer owner path directory);
    members!(Claim: new);
    fields!(Collision<'static>: kind first second);
    variants!(Excuse: SafeOverride OverridingLayer Allowed);
    fields!(Excused<'static>: first second excuse);
    fields!(Gathered: claims problems owners);
    variants!(Kind: Exact Parent);
    members!(Layout: parse layer_names safe_folders depends_on);
    variants!(Links: Follow AsFiles);
    fields!(Problem: file problem);
    members!(Problem: new);
    fields!(Report<'static>: collisions excused truncated);
    members!(dyn Tree: files read real_path);
}

mod collisions_ladder {
    use umpire_collisions::ladder::{BadInput, classify};
}

mod collisions_ladder_pairing {
    use umpire_collisions::ladder::pairing::{Pairing, PathChange, pair};

    fields!(Pairing: edited contested);
    fields!(PathChange: from to);
}

mod collisions_ladder_touch {
    use umpire_collisions::ladder::touch::{Hunk, Revision, of_revisions, unread, whole};

    fields!(Hunk: old new);
    fields!(Revision: before after hunks since_common_base);
}

mod collisions_names {
    use umpire_collisions::names::{Defined, File, Link, Use, family, folder, is_comment, misfit,
        module_name, unmet_member};

    fields!(Defined<'static>: file definition);
    members!(Defined<'static>: holder);
    fields!(File: path symbols);
    members!(File: parse revised text language defining uses members);
    variants!(Link: None Likely Sure);
    fields!(Use<'static>: file reference);
    members!(Use<'static>: original_name within link);
}

mod collisions_paths {
    use umpire_collisions::paths::{Kind, PathCollision, Tree, find};

    variants!(Kind: LetterCase MigrationNumber);
    fields!(PathCollision: kind target source);
    variants!(Tree: Target Source Merged);
}

mod collisions_radar {
    use umpire_collisions::radar::{Ending, Fleet, Lists, MOST_PER_PAIR, Part, Plan, Presence,
        by_urgency, decided, notices};

    variants!(Ending: Ended Expired);
    members!(Fleet: new set_presence set_lists set_collision lists collision plan overdue forget
        session live_sessions collisions unclosed attention);
    fields!(Lists: since content);
    members!(Lists: is_empty);
    variants!(Part: Derived Claimed Declared);
    members!(Part: ALL as_str);
    fields!(Plan: changed held_back);
    fields!(Presence: label started_at seen_at ending paused);
    members!(Presence: heard);
}

mod collisions_radar_derive {
    use umpire_collisions::radar::derive::{Diff, Text, When, derive};

    members!(dyn Diff<Error = ()>: paths changed read);
    variants!(When: Before After);
}

mod collisions_radar_screen {
    use umpire_collisions::radar::screen::{check, parts};
}

mod ledger {
    use umpire_ledger::{Dispute, Invalid, NEW_TEXT, NOT_RECORDED, OCCASIONS, OTHER, Precedent,
        PrecedentError, Precedents, Proposal, Review, Row, Situation, identity, markdown,
        open_hunks, read_lines, review, settle, tier, validate};

    fields!(Dispute: id repo a b case choices rows);
    fields!(Invalid: 0);
    fields!(Precedent: a b case chose evidence);
    members!(Precedent: reason);
    variants!(PrecedentError: Read NotEntries Contradicted);
    members!(Precedents: parse is_empty pick promote);
    fields!(Proposal: id repo a b case chose occasions rows);
    fields!(Review: proposals disputes);
    fields!(Situation: a b case);
    members!(Situation: of choice);
}

mod adjudicator {
    use umpire_adjudicator::{Adjudicator, Confirm, Delivery, JudgeConfig, Limits, Repositories,
        Request, Settings};

    fields!(Adjudicator: settings repositories budget asker);
    members!(Adjudicator: check escalation judge without_model);
    variants!(Confirm: Never Always);
    variants!(Delivery: Bundle Objects);
    fields!(JudgeConfig: confirm max_candidates precedents);
    fields!(Limits: files file_bytes hunks nesting parse_time git_time);
    members!(Limits: syntax);
    members!(dyn Repositories: open);
    fields!(Request: earlier_candidates failed_before delivery picked);
    fields!(Settings: gate gates judge limits scratch);
    members!(Settings: new gate_for workplace);
}

mod adjudicator_ask {
    use umpire_adjudicator::ask::{Answer, Asker, Decision, PromptError, Prompts, Question};

    fields!(Answer: decision tokens model prompt warnings unsupported);
    members!(Asker: new with_second with_cache model_name ask);
    variants!(Decision: Chosen Clash Doubt Unanswered);
    variants!(PromptError: Template HidesDiff NoInstructions);
    members!(Prompts: new name);
    fields!(Question<'static>: path hunk blobs target source successor account);
}

mod adjudicator_judge {
    use umpire_adjudicator::judge::{ConflictedFile, Examined, Hunk, Resolution, Ruling, Segment,
        Veto, examine};

    fields!(ConflictedFile: path blobs segments);
    fields!(Examined: hunks);
    members!(Examined: compose);
    fields!(Hunk: line sides before after symbol options ruling);
    members!(Hunk: surviving);
    fields!(Resolution: name label text summary veto);
    members!(Resolution: of_side);
    fields!(Ruling: option reason);
    fields!(Veto: 0);
}

mod adjudicator_past {
    use umpire_adjudicator::past::rows;
}

mod adjudicator_policy {
    use umpire_adjudicator::policy::{GateAdditions, Policy, PolicyError};

    fields!(GateAdditions: protect);
    fields!(Policy: gate claims precedents);
    members!(Policy: at parse tighten);
    variants!(PolicyError: Git Invalid);
}

mod adjudicator_trees {
    use umpire_adjudicator::trees::{Change, ChangeKind, Finding, TreeError, Trees, Version};

    fields!(Change: path old_path kind);
    variants!(ChangeKind: Added Modified Deleted);
    fields!(Finding: detail paths);
    variants!(TreeError: Git Parse);
    members!(dyn Trees: changes read list paths);
    variants!(Version: Base Target Source Merged);
}

mod adjudicator_whole_tree {
    use umpire_adjudicator::whole_tree::check;
}

mod bus {
    use umpire_bus::{Backlog, Bucket, Bus, Case, Change, Delivery, Edit, Entry, Error, Judge, Key,
        Ledger, NatsConfig, Observer, Past, Published, Radar, RadarConfig, Reading, Recorded,
        Refusal, Result, Role, SharedBudget, SharedCache, Since, Store, Subjects, Subscription,
        Symptom, Topic, Verdicts, Waiting, WhenFull, Worker, WorkerConfig, Written, check_repo_name,
        decode, decode_unversioned};

    fields!(Backlog: conflicted model tested);
    fields!(Bucket: name version max_age max_bytes when_full);
    members!(Bus: connect client subjects config is_connected close max_body replicas answers ledger
        whole bundle object now follow subscribe examine verdicts budget bucket submit adjudicate
        report_tests backlog radar);
    fields!(Case: verdict failure passed);
    variants!(Change: Put Removed CaughtUp);
    members!(Delivery: body traceparent ack release);
    variants!(Edit: Put Remove Keep);
    fields!(Entry<String>: key value revision at);
    variants!(Error: Unavailable Refused Invalid Unreadable);
    members!(dyn Judge: check without_model with_model escalation model_calls);
    members!(Ledger: add rows watch settlement settle answer);
    fields!(NatsConfig: url prefix replicas retention max_bytes credentials_file nkey_file ca_file
        cert_file key_file inbox_prefix);
    members!(dyn Observer: decided rejected redelivered failed);
    fields!(Past: candidates failed);
    fields!(Published: topic repo sequence at body);
    members!(Radar: report end act view);
    fields!(RadarConfig: session_timeout);
    fields!(Reading: meter used overridden);
    fields!(Recorded: outcome at shadow digest);
    members!(Recorded: published);
    variants!(Refusal: Invalid Unavailable);
    variants!(Role: Worker Client);
    members!(SharedBudget: readings set_limit reset);
    variants!(Since: Start After);
    members!(Store<String>: get first put remove list watch);
    members!(Subjects: new named of all);
    members!(Subscription: next);
    variants!(Symptom: Fine Risk);
    variants!(Topic: Conflicted Tested Candidate Escalation Skipped Collision Rejected);
    members!(Topic: of as_str);
    members!(Verdicts: case find watch record record_failure record_pass);
    fields!(Waiting: messages age);
    variants!(WhenFull: Refuse ForgetOldest);
    members!(Worker: open run);
    fields!(WorkerConfig: shadow concurrency max_event_bytes ack_wait model_wait judge_timeout
        test_deadline drain_timeout);
    fields!(Written: rows settles);
}

mod console {
    use umpire_console::{ConsoleConfig, Listener, Metrics, health, web};

    fields!(ConsoleConfig: listen token hosts);
    members!(Listener: bind address serve);
}

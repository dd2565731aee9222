//! Generates the messages and the client from `proto/`. protox stands in for protoc.

use protox::prost_reflect::prost_types::{
    FileDescriptorProto, field_descriptor_proto::Type, source_code_info::Location,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut files = protox::compile(["euchre_arena/v1/arbiter.proto"], ["proto"])?;
    // A file comes after those that it imports.
    let arbiter = files.file.last_mut();
    arbiter
        .and_then(keep_offered_bytes)
        .ok_or("arbiter.proto lacks Turn or Decision")?;
    tonic_prost_build::configure()
        .build_server(false)
        .compile_fds(files)?;
    Ok(())
}

/// An action must go back as it was offered, but prost drops fields that it does not know.
/// So actions travel as bytes, which is the same on the wire: they arrive in `Turn.offered`,
/// from which the connection fills in `Turn.legal_actions`.
fn keep_offered_bytes(file: &mut FileDescriptorProto) -> Option<()> {
    const UNUSED_NUMBER: i32 = 500_000_000;
    let messages = &mut file.message_type;

    let decision = messages.iter_mut().find(|it| it.name() == "Decision")?;
    let action = decision.field.iter_mut().find(|it| it.name() == "action")?;
    action.set_type(Type::Bytes);

    let place = messages.iter().position(|it| it.name() == "Turn")?;
    let fields = &mut messages[place].field;
    let legal = fields.iter_mut().find(|it| it.name() == "legal_actions")?;
    let mut offered = legal.clone();
    legal.number = Some(UNUSED_NUMBER);
    offered.name = Some("offered".into());
    offered.set_type(Type::Bytes);

    // prost wants a comment's place for every field. In a path, 4 is messages and 2 is fields.
    file.source_code_info.as_mut()?.location.push(Location {
        path: vec![4, place as i32, 2, fields.len() as i32],
        leading_comments: Some(" `legal_actions` as they came, for the connection.".into()),
        ..Location::default()
    });
    fields.push(offered);
    Some(())
}

#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn encode_hint(
    out: *mut u8,
    room: usize,
    owner_id_s: *const u8,
    owner_id_length: usize,
    bloom: *const u8,
    size: usize,
    k: u32,
) -> usize {
    let owner_id_s = input(owner_id_s, owner_id_length);
    hint::encode_hint(
        output(out, room),
        &hint::Hint { owner_id_s, bloom: input(bloom, size), k: k as u8 },
    )
}

/// No hint is reported as one with k = 0.
#[unsafe(no_mangle)]
extern "C" fn decode_hint(bytes: *const u8, length: usize) -> u32 {
    code(hint::decode_hint(input(bytes, length)).map(|hint| {
        let hint = hint.unwrap_or(hint::Hint { owner_id_s: &[], bloom: &[], k: 0 });
        report_slice(0, hint.owner_id_s);
        report_slice(2, hint.bloom);
        report(4, hint.k.into());
    }))
}

#[unsafe(no_mangle)]
extern "C" fn bloom_bytes(batches: usize) -> usize {
    hint::bloom_bytes(batches)
}

#[unsafe(no_mangle)]
extern "C" fn bloom_insert(bloom: *mut u8, size: usize, k: u32, batch_id: *const u8) {
    hint::bloom_insert::<Abstract>(output(bloom, size), k as u8, &array(batch_id));
}

#[unsafe(no_mangle)]
extern "C" fn choose_type(
    hybrid: bool,
    bloom: *const u8,
    size: usize,
    k: u32,
    batch_id: *const u8,
) -> u32 {
    let hint = hint::Hint { owner_id_s: &[], bloom: input(bloom, size), k: k as u8 };
    signer::choose_type::<Abstract>(hybrid, (k != 0).then_some(hint), &array(batch_id)) as u32
}

#[unsafe(no_mangle)]
extern "C" fn bloom_probe(batch_id: *const u8, i: u32, size: usize) -> usize {
    hint::bloom_probe::<Abstract>(&array(batch_id), i as u8, size)
}

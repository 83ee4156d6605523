//! Headers, digests, whole signatures and hints.

use looma_spec::hint::{bloom_insert, bloom_probe};
use looma_spec::libcrux::Libcrux;
use looma_spec::refusal::Refusal::{self, *};
use looma_spec::signature::{SignatureType, pk_id};
use looma_spec_pki::Random;

use crate::file::VectorFile;
use crate::forge::{Plan, World, vector};
use crate::line::{Request, words};

type HeaderFault = (&'static str, Refusal, fn(&mut Plan));

/// Headers that are wrong in their syntax, wherever they appear.
pub const HEADER_FAULTS: [HeaderFault; 6] = [
    ("header version 2", HeaderVersion, |plan| plan.edit_header = |it| it[0] = 2),
    ("an unknown suite in the header", HeaderSuite, |plan| plan.edit_header = |it| it[2] = 0xC3),
    ("a group_id of 33 bytes", GroupIdLength, |plan| plan.group_id = vec![b'g'; 33]),
    ("a header a byte short", Truncated, |plan| plan.edit_header = |it| it.truncate(it.len() - 1)),
    ("a header a byte long", TrailingBytes, |plan| plan.edit_header = |it| it.push(0)),
    ("height 13", HeaderHeight, |plan| plan.height = 13),
];

pub fn header(file: &mut VectorFile, world: &mut World) {
    file.group(world.suite.name(), &[]);
    let mut request =
        |change: fn(&mut Plan)| words().hex("header", world.batch(change).header).request("header");
    file.valid("the default group", request(|_| ()));
    file.valid("a named group", request(|plan| plan.group_id = b"payments".into()));
    file.valid("the longest group_id", request(|plan| plan.group_id = vec![0xFF; 32]));
    file.valid("height 0", request(|plan| plan.height = 0));
    file.valid("height 12", request(|plan| plan.height = 12));
    file.valid(
        "numbers over 32 bits",
        request(|plan| {
            (plan.epoch, plan.valid_from, plan.valid_to) = ((1 << 53) - 1, 1 << 32, 1 << 48)
        }),
    );
    file.valid("a lifetime is not syntax", request(|plan| plan.valid_to = 0));
    for (comment, reason, change) in HEADER_FAULTS {
        file.invalid(comment, reason, request(change));
    }
    file.invalid("version 0", HeaderVersion, request(|plan| plan.edit_header = |it| it[0] = 0));
    file.invalid("height 255", HeaderHeight, request(|plan| plan.edit_header = |it| it[3] = 255));
    for len in [0, 1, 3, 36, 37, 69] {
        let cut = request(|_| ()).edit("header", |it| it.truncate(len));
        file.invalid(&format!("only {len} bytes"), Truncated, cut);
    }
}

pub fn digest(file: &mut VectorFile, world: &mut World) {
    let n = world.suite.params().n;
    file.group(world.suite.name(), &[]);
    let mut add = |comment: &str, purpose: u8, kind: u8, len: usize| {
        let input = words()
            .suite("suite", world.suite)
            .hex("nonce", world.random.bytes(n))
            .int("purpose", purpose)
            .int("type", kind)
            .hex("owner_id", world.random.bytes(32))
            .hex("pk_id", pk_id(&world.random.array(), world.random.below(4096) as u32))
            .hex("message", world.random.bytes(len));
        file.valid(comment, input.request("digest"));
    };
    for purpose in 0..2 {
        for kind in 0..3 {
            add(&format!("purpose {purpose}, type {kind}"), purpose, kind, 130);
        }
    }
    add("the empty message", 1, 0, 0);
    add("a message of 1,000 bytes", 1, 0, 1000);
    for total in [119, 120, 127, 128, 129] {
        add(
            &format!("{total} bytes in all, at an edge of SHA-256's padding"),
            1,
            0,
            total - n - 62,
        );
    }
}

pub fn signer(file: &mut VectorFile, world: &mut World) {
    file.group(world.suite.name(), &[]);
    let cases = [
        (SignatureType::Dual, 0, 3u8, 5u32),
        (SignatureType::Hit, 0, 2, 3),
        (SignatureType::Miss, 0, 2, 0),
        (SignatureType::Dual, 1u8, 0, 0),
    ];
    for (kind, purpose, height, index) in cases {
        let batch =
            world.batch(|plan| (plan.height, plan.keys) = (height, (0..1 << height).collect()));
        let input = words()
            .hex("header", &batch.header)
            .hex("sk_seed", &batch.sk_seed)
            .hex("sig_lt", &batch.sig_lt)
            .int("index", index)
            .hex("nonce", world.random.bytes(world.suite.params().n))
            .int("purpose", purpose)
            .int("type", kind as u8)
            .hex("message", world.random.bytes(130));
        file.valid(
            &format!("{kind:?}, purpose {purpose}, key {index} at height {height}"),
            input.request("sign"),
        );
    }
}

pub fn encode_hint(owner_id_s: &[u8], bloom: &[u8], k: u8) -> Vec<u8> {
    [vec![1], vector(1, owner_id_s), vector(2, bloom), vec![k]].concat()
}

fn hint_syntax(file: &mut VectorFile, random: &mut Random) {
    let request = |bytes: Vec<u8>| words().hex("hint", bytes).request("hint");
    let usual = request(encode_hint(&random.bytes(32), &random.bytes(56), 20));
    let edited = |change: fn(&mut Vec<u8>)| usual.clone().edit("hint", change);
    file.group("syntax", &[]);
    file.valid("from a server", usual.clone());
    file.valid("from a client", request(encode_hint(&[], &random.bytes(4), 20)));
    file.valid("nothing cached", request(encode_hint(&[], &[], 20)));
    file.valid("owner_id_s may have any length", request(encode_hint(&[7; 255], &[1], 1)));
    file.valid("the largest filter and k", request(encode_hint(&[], &random.bytes(1024), 32)));
    file.valid("version 2 counts as no hint", edited(|it| it[0] = 2));
    file.valid("so does version 0, with nothing after it", request(vec![0]));
    file.invalid("no bytes", Truncated, request(vec![]));
    file.invalid("only the version", Truncated, request(vec![1]));
    file.invalid("a byte short", Truncated, edited(|it| it.truncate(it.len() - 1)));
    file.invalid("the filter's length is past the end", Truncated, edited(|it| it[34] = 1));
    file.invalid("a byte long", TrailingBytes, edited(|it| it.push(0)));
    file.invalid("a filter of 1,025 bytes", BloomLength, request(encode_hint(&[], &[0; 1025], 20)));
    file.invalid("k is 0", ProbeCount, request(encode_hint(&[], &[0xFF], 0)));
    file.invalid("k is 0, with an empty filter", ProbeCount, request(encode_hint(&[], &[], 0)));
    file.invalid("k is 33", ProbeCount, request(encode_hint(&[], &[0xFF], 33)));
}

pub fn choose_type(hybrid: bool, hint: Option<Vec<u8>>, batch_id: &[u8]) -> Request {
    let input = words().int("hybrid", hybrid).int("has_hint", hint.is_some());
    input.hex("hint", hint.unwrap_or_default()).hex("batch_id", batch_id).request("choose_type")
}

fn type_choice(file: &mut VectorFile, random: &mut Random) {
    let id = random.array();
    let mut holds = vec![0; 56];
    bloom_insert::<Libcrux>(&mut holds, 20, &id);
    let hint = |bloom: &[u8]| Some(encode_hint(&[], bloom, 20));
    file.group("choosing the type", &[]);
    file.valid("the batch is in the filter: a hit", choose_type(true, hint(&holds), &id));
    file.valid("another batch: a miss", choose_type(true, hint(&holds), &random.bytes(16)));
    file.valid("an empty filter: a miss", choose_type(true, hint(&[]), &id));
    file.valid("a filter of ones: a hit", choose_type(true, hint(&[0xFF]), &id));
    for probe in [0, 7, 8, 19] {
        let mut bloom = vec![0xFF; 1024];
        let bit = bloom_probe::<Libcrux>(&id, probe, bloom.len());
        bloom[bit / 8] ^= 1 << (bit % 8);
        file.valid(
            &format!("only probe {probe} is clear: a miss"),
            choose_type(true, hint(&bloom), &id),
        );
    }
    file.valid("no hint: dual", choose_type(true, None, &id));
    file.valid("a hint of an unknown version: dual", choose_type(true, Some(vec![2]), &id));
    file.valid("a signer in dual mode ignores the hint", choose_type(false, hint(&holds), &id));
}

pub fn hint(seed: &str) -> VectorFile {
    let mut file =
        VectorFile::new("hint", "Cache hints, their filter, and the choice of type", seed);
    let mut random = Random::new(seed.as_bytes(), "hint");
    hint_syntax(&mut file, &mut random);
    file.group("filters", &[]);
    for (size, k, batches) in
        [(1u16, 1u8, 1), (4, 20, 1), (7, 8, 1), (7, 9, 1), (56, 20, 15), (1024, 32, 3), (8, 20, 0)]
    {
        let input =
            words().int("size", size).int("k", k).hex("batch_ids", random.bytes(16 * batches));
        file.valid(&format!("{batches} in {size} bytes, k = {k}"), input.request("bloom"));
    }
    type_choice(&mut file, &mut random);
    file
}

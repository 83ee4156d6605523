/* A long-term key with its chain. */
#ifndef LOOMA_RUNTIME_IDENTITY_H
#define LOOMA_RUNTIME_IDENTITY_H

#include "runtime/chain.h"
#include "runtime/peer.h"

struct looma_identity {
  atomic_size_t references;
  looma_private_key *key; /* in secret pages */
  looma_chain *chain;
  looma_peer *holder; /* as its peers see it */
};

#endif

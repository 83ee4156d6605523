/* Made from spec/src by `make extract`, with Charon and Eurydice. Do not edit: docs/extracted.md. */


#include "looma_spec.h"

/**
A monomorphic instance of core.ops.range.Range
with types size_t

*/
typedef struct Range_87_s
{
  size_t start;
  size_t end;
}
Range_87;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 8
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_6e(const Eurydice_array_u8x8 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)8U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 4
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_98(const array_u8x4 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)4U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 2
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_82(const array_u8x2 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)2U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 8
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_6e(Eurydice_array_u8x8 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)8U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_from_shared
with types uint8_t, core_ops_range_RangeFrom size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 4
*/
static Eurydice_borrow_slice_u8 array_to_subslice_from_shared_5f(const array_u8x4 *a, size_t r)
{
  return (KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = a->data + r, .meta = (size_t)4U - r });
}

/**
A monomorphic instance of Eurydice.array_to_subslice_from_shared
with types uint8_t, core_ops_range_RangeFrom size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 8
*/
static Eurydice_borrow_slice_u8
array_to_subslice_from_shared_5f0(const Eurydice_array_u8x8 *a, size_t r)
{
  return (KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = a->data + r, .meta = (size_t)8U - r });
}

/**
A monomorphic instance of Eurydice.slice_subslice_shared
with types uint8_t, core_ops_range_Range size_t, Eurydice_derefed_slice uint8_t

*/
static Eurydice_borrow_slice_u8
slice_subslice_shared_c8(Eurydice_borrow_slice_u8 s, Range_87 r)
{
  return
    (KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = s.ptr + r.start, .meta = r.end - r.start });
}

/**
A monomorphic instance of Eurydice.slice_subslice_mut
with types uint8_t, core_ops_range_Range size_t, Eurydice_derefed_slice uint8_t

*/
static Eurydice_mut_borrow_slice_u8
slice_subslice_mut_c8(Eurydice_mut_borrow_slice_u8 s, Range_87 r)
{
  return
    (
      KRML_CLITERAL(Eurydice_mut_borrow_slice_u8){ .ptr = s.ptr + r.start, .meta = r.end - r.start }
    );
}

/**
A monomorphic instance of Eurydice.slice_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t

*/
static Eurydice_borrow_slice_u8
slice_subslice_to_shared_72(Eurydice_borrow_slice_u8 s, size_t r)
{
  return (KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = s.ptr, .meta = r });
}

/**
A monomorphic instance of Eurydice.slice_subslice_from_shared
with types uint8_t, core_ops_range_RangeFrom size_t, Eurydice_derefed_slice uint8_t

*/
static Eurydice_borrow_slice_u8
slice_subslice_from_shared_6d(Eurydice_borrow_slice_u8 s, size_t r)
{
  return (KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = s.ptr + r, .meta = s.meta - r });
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 22
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_980(const Eurydice_arr_80 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)22U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_mut
with types uint8_t, core_ops_range_Range size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 22
*/
static Eurydice_mut_borrow_slice_u8 array_to_subslice_mut_d4(Eurydice_arr_80 *a, Range_87 r)
{
  return
    (
      KRML_CLITERAL(Eurydice_mut_borrow_slice_u8){
        .ptr = a->data + r.start,
        .meta = r.end - r.start
      }
    );
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 15
*/
Eurydice_borrow_slice_u8 Eurydice_array_to_slice_shared_90(const Eurydice_arr_00 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)15U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 32
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_01(const Eurydice_arr_ec *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)32U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 32
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_01(Eurydice_arr_ec *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)32U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 32
*/
static Eurydice_borrow_slice_u8
array_to_subslice_to_shared_21(const Eurydice_arr_ec *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_mut
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 32
*/
static Eurydice_mut_borrow_slice_u8 array_to_subslice_to_mut_21(Eurydice_arr_ec *a, size_t r)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 16
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_29(const Eurydice_arr_b2 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)16U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 16
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_29(Eurydice_arr_b2 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)16U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 512
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_92(Eurydice_arr_56 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)512U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types Eurydice_borrow_slice_u8
with const generics
- $1size_t
*/
typedef struct arr_dc_s { Eurydice_borrow_slice_u8 data[1U]; } arr_dc;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types Eurydice_dst_ref_shared uint8_t size_t
with const generics
- N= 1
*/
static Eurydice_dst_ref_shared_fe array_to_slice_shared_8a(const arr_dc *a)
{
  Eurydice_dst_ref_shared_fe lit;
  lit.ptr = a->data;
  lit.meta = (size_t)1U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 0
*/
Eurydice_borrow_slice_u8 Eurydice_array_to_slice_shared_08(const Eurydice_arr_bb *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)0U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $64size_t
*/
typedef struct arr_c7_s { uint8_t data[64U]; } arr_c7;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 64
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_17(const arr_c7 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)64U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 64
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_17(arr_c7 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)64U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 64
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_212(const arr_c7 *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_mut
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 64
*/
static Eurydice_mut_borrow_slice_u8 array_to_subslice_to_mut_211(arr_c7 *a, size_t r)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 20
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_8f(const Eurydice_arr_fc *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)20U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 20
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_8f(Eurydice_arr_fc *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)20U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $1size_t
*/
typedef struct arr_82_s { uint8_t data[1U]; } arr_82;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 1
*/
static Eurydice_borrow_slice_u8 array_to_slice_shared_79(const arr_82 *a)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)1U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $1024size_t
*/
typedef struct arr_1b_s { uint8_t data[1024U]; } arr_1b;

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 1024
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_68(arr_1b *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)1024U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 1024
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_210(const arr_1b *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_mut
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 1024
*/
static Eurydice_mut_borrow_slice_u8 array_to_subslice_to_mut_210(arr_1b *a, size_t r)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types Eurydice_borrow_slice_u8
with const generics
- $2size_t
*/
typedef struct arr_ef_s { Eurydice_borrow_slice_u8 data[2U]; } arr_ef;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types Eurydice_dst_ref_shared uint8_t size_t
with const generics
- N= 2
*/
static Eurydice_dst_ref_shared_fe array_to_slice_shared_8a0(const arr_ef *a)
{
  Eurydice_dst_ref_shared_fe lit;
  lit.ptr = a->data;
  lit.meta = (size_t)2U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types Eurydice_borrow_slice_u8
with const generics
- $3size_t
*/
typedef struct arr_8a_s { Eurydice_borrow_slice_u8 data[3U]; } arr_8a;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types Eurydice_dst_ref_shared uint8_t size_t
with const generics
- N= 3
*/
static Eurydice_dst_ref_shared_fe array_to_slice_shared_8a1(const arr_8a *a)
{
  Eurydice_dst_ref_shared_fe lit;
  lit.ptr = a->data;
  lit.meta = (size_t)3U;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $244size_t
*/
typedef struct arr_39_s { uint8_t data[244U]; } arr_39;

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 244
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_2d(arr_39 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)244U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 244
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_211(const arr_39 *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $8480size_t
*/
typedef struct arr_3a_s { uint8_t data[8480U]; } arr_3a;

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 8480
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_96(arr_3a *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)8480U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 8480
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_213(const arr_3a *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $94size_t
*/
typedef struct arr_c1_s { uint8_t data[94U]; } arr_c1;

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 94
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_58(arr_c1 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)94U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 94
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_214(const arr_c1 *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $384size_t
*/
typedef struct arr_b20_s { uint8_t data[384U]; } arr_b20;

/**
A monomorphic instance of Eurydice.array_to_slice_mut
with types uint8_t
with const generics
- N= 384
*/
static Eurydice_mut_borrow_slice_u8 array_to_slice_mut_a9(arr_b20 *a)
{
  Eurydice_mut_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = (size_t)384U;
  return lit;
}

/**
A monomorphic instance of Eurydice.array_to_subslice_to_shared
with types uint8_t, core_ops_range_RangeTo size_t, Eurydice_derefed_slice uint8_t
with const generics
- N= 384
*/
static Eurydice_borrow_slice_u8 array_to_subslice_to_shared_215(const arr_b20 *a, size_t r)
{
  Eurydice_borrow_slice_u8 lit;
  lit.ptr = a->data;
  lit.meta = r;
  return lit;
}

extern bool
core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__ne(const uint8_t *x0, const uint8_t *x1);

extern bool
core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__eq(const uint8_t *x0, const uint8_t *x1);

extern bool
core_cmp_impls__impl_core__cmp__PartialEq_u16__for_u16__ne(
  const uint16_t *x0,
  const uint16_t *x1
);

extern bool
core_cmp_impls__impl_core__cmp__PartialEq_u16__for_u16__eq(
  const uint16_t *x0,
  const uint16_t *x1
);

extern void core_intrinsics_assume(bool x0);

#define Continue 0
#define Break 1

typedef uint8_t ControlFlow_47_tags;

/**
 Returns `true` if the option is a [`Some`] value.

 # Examples

 ```
 let x: Option<u32> = Some(2);
 assert_eq!(x.is_some(), true);

 let x: Option<u32> = None;
 assert_eq!(x.is_some(), false);
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.is_some_99
with types size_t

*/
static inline bool is_some_99_60(const core_option_Option_87 *self)
{
  return (ptrdiff_t)self->tag == (ptrdiff_t)1;
}

/**
 Returns `true` if the option is a [`Some`] value.

 # Examples

 ```
 let x: Option<u32> = Some(2);
 assert_eq!(x.is_some(), true);

 let x: Option<u32> = None;
 assert_eq!(x.is_some(), false);
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.is_some_99
with types Eurydice_dst_ref_shared uint8_t size_t

*/
static inline bool is_some_99_6d(const core_option_Option_3c *self)
{
  return (ptrdiff_t)self->tag == (ptrdiff_t)1;
}

/**
 Returns the contained [`Some`] value or a provided default.

 Arguments passed to `unwrap_or` are eagerly evaluated; if you are passing
 the result of a function call, it is recommended to use [`unwrap_or_else`],
 which is lazily evaluated.

 [`unwrap_or_else`]: Option::unwrap_or_else

 # Examples

 ```
 assert_eq!(Some("car").unwrap_or("bike"), "car");
 assert_eq!(None.unwrap_or("bike"), "bike");
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.unwrap_or_99
with types Eurydice_dst_ref_shared uint8_t size_t

*/
static inline Eurydice_borrow_slice_u8
unwrap_or_99_6d(core_option_Option_3c self, Eurydice_borrow_slice_u8 default0)
{
  if (!(self.tag == core_option_None))
  {
    return self.f0;
  }
  return default0;
}

/**
This function found in impl {impl core::cmp::PartialEq<core::option::Option<T>[@TraitClause0]> for core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.eq_7f
with types Eurydice_dst_ref_shared uint8_t size_t
with const generics

*/
static inline bool
eq_7f_1b(const core_option_Option_3c *self, const core_option_Option_3c *other)
{
  if (self->tag == core_option_None)
  {
    return (ptrdiff_t)other->tag == (ptrdiff_t)0;
  }
  else if (other->tag == core_option_None)
  {
    return false;
  }
  else
  {
    const Eurydice_borrow_slice_u8 *l = &self->f0;
    const Eurydice_borrow_slice_u8 *r = &other->f0;
    return
      core_cmp_impls__impl_core__cmp__PartialEq____0_B__for____1_A__eq(core_slice_cmp__impl_core__cmp__PartialEq__U___for__T___eq(core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__eq,
          core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__ne,
          uint8_t,
          uint8_t,
          bool (*)(Eurydice_borrow_slice_u8 x0, Eurydice_borrow_slice_u8 x1)),
        core_slice_cmp__impl_core__cmp__PartialEq__U___for__T___ne(core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__eq,
          core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__ne,
          uint8_t,
          uint8_t,
          bool (*)(Eurydice_borrow_slice_u8 x0, Eurydice_borrow_slice_u8 x1)),
        l,
        r,
        uint8_t [],
        uint8_t [],
        bool);
  }
  KRML_HOST_EPRINTF("KaRaMeL abort at %s:%d\n%s\n", __FILE__, __LINE__, "panic!");
  KRML_HOST_EXIT(255U);
}

Eurydice_arr_80
looma_spec_address_address(
  looma_spec_address_Position position,
  uint8_t kind,
  uint32_t first,
  uint32_t second,
  uint32_t third
)
{
  Eurydice_arr_80 out = { .data = { 0U } };
  out.data[0U] = position.layer;
  Eurydice_mut_borrow_slice_u8
  uu____0 =
    array_to_subslice_mut_d4(&out,
      (KRML_CLITERAL(Range_87){ .start = (size_t)1U, .end = (size_t)9U }));
  /* original Rust expression is not an lvalue in C */
  Eurydice_array_u8x8 lvalue0 = core_num__u64__to_be_bytes(position.tree);
  Eurydice_slice_copy(uu____0, array_to_slice_shared_6e(&lvalue0), uint8_t);
  out.data[9U] = kind;
  Eurydice_mut_borrow_slice_u8
  uu____1 =
    array_to_subslice_mut_d4(&out,
      (KRML_CLITERAL(Range_87){ .start = (size_t)10U, .end = (size_t)14U }));
  /* original Rust expression is not an lvalue in C */
  array_u8x4 lvalue1 = core_num__u32__to_be_bytes(first);
  Eurydice_slice_copy(uu____1, array_to_slice_shared_98(&lvalue1), uint8_t);
  Eurydice_mut_borrow_slice_u8
  uu____2 =
    array_to_subslice_mut_d4(&out,
      (KRML_CLITERAL(Range_87){ .start = (size_t)14U, .end = (size_t)18U }));
  /* original Rust expression is not an lvalue in C */
  array_u8x4 lvalue2 = core_num__u32__to_be_bytes(second);
  Eurydice_slice_copy(uu____2, array_to_slice_shared_98(&lvalue2), uint8_t);
  Eurydice_mut_borrow_slice_u8
  uu____3 =
    array_to_subslice_mut_d4(&out,
      (KRML_CLITERAL(Range_87){ .start = (size_t)18U, .end = (size_t)22U }));
  /* original Rust expression is not an lvalue in C */
  array_u8x4 lvalue = core_num__u32__to_be_bytes(third);
  Eurydice_slice_copy(uu____3, array_to_slice_shared_98(&lvalue), uint8_t);
  return out;
}

/**
 For deriving the secret that starts chain `chain` of key `index`.
*/
Eurydice_arr_80
looma_spec_address_secret_address(
  looma_spec_address_Position position,
  uint32_t index,
  uint32_t chain
)
{
  return looma_spec_address_address(position, LOOMA_SPEC_ADDRESS_WOTS_PRF, index, chain, 0U);
}

/**
 For the step from value `step` to value `step + 1` of that chain.
*/
Eurydice_arr_80
looma_spec_address_chain_address(
  looma_spec_address_Position position,
  uint32_t index,
  uint32_t chain,
  uint32_t step
)
{
  return looma_spec_address_address(position, LOOMA_SPEC_ADDRESS_WOTS_HASH, index, chain, step);
}

/**
 For compressing the chain ends of key `index` into its leaf.
*/
Eurydice_arr_80
looma_spec_address_leaf_address(looma_spec_address_Position position, uint32_t index)
{
  return looma_spec_address_address(position, LOOMA_SPEC_ADDRESS_WOTS_PK, index, 0U, 0U);
}

/**
 For node `index`, counted from the left, at `height` above the leaves.
*/
Eurydice_arr_80
looma_spec_address_node_address(
  looma_spec_address_Position position,
  uint32_t height,
  uint32_t index
)
{
  return looma_spec_address_address(position, LOOMA_SPEC_ADDRESS_TREE, 0U, height, index);
}

/**
 The node that holds `bytes`.
*/
Eurydice_arr_ec looma_spec_params_to_node(Eurydice_borrow_slice_u8 bytes)
{
  Eurydice_arr_ec node = { .data = { 0U } };
  Eurydice_slice_copy(array_to_subslice_to_mut_21(&node, bytes.meta), bytes, uint8_t);
  return node;
}

/**
 Whether a list of SignatureSchemes has this one.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
bool looma_spec_decide_lists_scheme(Eurydice_dst_ref_shared_10 schemes, uint16_t scheme)
{
  return
    core_slice___T___contains(core_cmp_impls__impl_core__cmp__PartialEq_u16__for_u16__eq,
      core_cmp_impls__impl_core__cmp__PartialEq_u16__for_u16__ne,
      schemes,
      &scheme,
      uint16_t,
      bool);
}

/**
 Writes `bytes` as they are.
*/
size_t
looma_spec_wire_put(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  Eurydice_borrow_slice_u8 bytes
)
{
  Eurydice_slice_copy(slice_subslice_mut_c8(out,
      (KRML_CLITERAL(Range_87){ .start = at, .end = at + bytes.meta })),
    bytes,
    uint8_t);
  return at + bytes.meta;
}

/**
 Writes an integer of `width` bytes.
*/
size_t
looma_spec_wire_put_uint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  size_t width,
  uint64_t value
)
{
  Eurydice_mut_borrow_slice_u8 uu____0 = out;
  size_t uu____1 = at;
  /* original Rust expression is not an lvalue in C */
  Eurydice_array_u8x8 lvalue = core_num__u64__to_be_bytes(value);
  return
    looma_spec_wire_put(uu____0,
      uu____1,
      array_to_subslice_from_shared_5f0(&lvalue, (size_t)8U - width));
}

/**
 `batch_id || uint32 index`.
*/
Eurydice_arr_fc looma_spec_signature_pk_id(const Eurydice_arr_b2 *batch_id, uint32_t index)
{
  Eurydice_arr_fc out = { .data = { 0U } };
  size_t
  at =
    looma_spec_wire_put(array_to_slice_mut_8f(&out),
      (size_t)0U,
      array_to_slice_shared_29(batch_id));
  looma_spec_wire_put_uint(array_to_slice_mut_8f(&out), at, (size_t)4U, (uint64_t)index);
  return out;
}

/**
 Writes what is hashed before the message and returns its length. Of `signature` it reads the
 nonce, the type, `owner_id` and `pk_id`.
*/
size_t
looma_spec_digest_digest_prefix(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose
)
{
  size_t at = looma_spec_wire_put(out, (size_t)0U, signature->nonce);
  /* original Rust expression is not an lvalue in C */
  Eurydice_array_u8x8 lvalue0 = { .data = { 76U, 111U, 111U, 109U, 97U, 83U, 105U, 103U } };
  size_t at0 = looma_spec_wire_put(out, at, array_to_slice_shared_6e(&lvalue0));
  Eurydice_mut_borrow_slice_u8 uu____0 = out;
  size_t uu____1 = at0;
  /* original Rust expression is not an lvalue in C */
  array_u8x2
  lvalue1 =
    {
      .data = { (uint8_t)(uint32_t)(uint8_t)purpose, (uint8_t)(uint32_t)(uint8_t)signature->kind }
    };
  size_t at1 = looma_spec_wire_put(uu____0, uu____1, array_to_slice_shared_82(&lvalue1));
  size_t at2 = looma_spec_wire_put(out, at1, array_to_slice_shared_01(&signature->owner_id));
  Eurydice_mut_borrow_slice_u8 uu____2 = out;
  size_t uu____3 = at2;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_fc lvalue = looma_spec_signature_pk_id(&signature->batch_id, signature->index);
  return looma_spec_wire_put(uu____2, uu____3, array_to_slice_shared_8f(&lvalue));
}

/**
 Digit `i` of `bytes` in base 2^`lg_w`, most significant first. Where `lg_w` does not divide the
 length, a case that FIPS 205 never meets, the bits past the end are zero.
*/
uint8_t looma_spec_digits_digit(Eurydice_borrow_slice_u8 bytes, size_t lg_w, size_t i)
{
  uint8_t value = 0U;
  for (size_t i0 = (size_t)0U; i0 < lg_w; i0++)
  {
    size_t j = i0;
    size_t at = i * lg_w + j;
    uint8_t bit;
    if (at / (size_t)8U < bytes.meta)
    {
      bit = (uint32_t)bytes.ptr[at / (size_t)8U] >> (uint32_t)((size_t)7U - at % (size_t)8U) & 1U;
    }
    else
    {
      bit = 0U;
    }
    value = (uint32_t)value << 1U | (uint32_t)bit;
  }
  return value;
}

/**
 The digits of a digest. Equation 5.2.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_len1_5f(looma_spec_params_Params self)
{
  return core_num__usize__div_ceil((size_t)8U * self.n, self.lg_w);
}

/**
 The values in a chain. Equation 5.1.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
uint32_t looma_spec_params_w_5f(looma_spec_params_Params self)
{
  return 1U << (uint32_t)self.lg_w;
}

/**
 The steps that remain in the digest's chains. Raising any digit lowers it.
*/
uint32_t
looma_spec_digits_checksum(looma_spec_params_Params params, Eurydice_borrow_slice_u8 digest)
{
  uint32_t sum = 0U;
  for (size_t i = (size_t)0U; i < looma_spec_params_len1_5f(params); i++)
  {
    size_t i0 = i;
    uint32_t uu____0 = looma_spec_params_w_5f(params) - 1U;
    sum += uu____0 - (uint32_t)looma_spec_digits_digit(digest, params.lg_w, i0);
  }
  return sum;
}

/**
 The digits of the checksum. Equation 5.3.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_len2_5f(looma_spec_params_Params self)
{
  uint32_t uu____0 = (uint32_t)looma_spec_params_len1_5f(self);
  uint32_t max_checksum = uu____0 * (looma_spec_params_w_5f(self) - 1U);
  return (size_t)core_num__u32__ilog2(max_checksum) / self.lg_w + (size_t)1U;
}

/**
 The digits of the digest, then those of its checksum.
*/
Eurydice_arr_48
looma_spec_digits_digits(looma_spec_params_Params params, Eurydice_borrow_slice_u8 digest)
{
  Eurydice_arr_48 out = { .data = { 0U } };
  for (size_t i = (size_t)0U; i < looma_spec_params_len1_5f(params); i++)
  {
    size_t i0 = i;
    uint8_t uu____0 = looma_spec_digits_digit(digest, params.lg_w, i0);
    out.data[i0] = uu____0;
  }
  size_t bits = looma_spec_params_len2_5f(params) * params.lg_w;
  array_u8x4
  shifted =
    core_num__u32__to_be_bytes(looma_spec_digits_checksum(params, digest) <<
        (uint32_t)(((size_t)8U - bits % (size_t)8U) % (size_t)8U));
  const array_u8x4 *uu____1 = &shifted;
  Eurydice_borrow_slice_u8
  encoded =
    array_to_subslice_from_shared_5f(uu____1,
      (size_t)4U - core_num__usize__div_ceil(bits, (size_t)8U));
  for (size_t i = (size_t)0U; i < looma_spec_params_len2_5f(params); i++)
  {
    size_t i0 = i;
    uint8_t uu____2 = looma_spec_digits_digit(encoded, params.lg_w, i0);
    size_t uu____3 = looma_spec_params_len1_5f(params);
    out.data[uu____3 + i0] = uu____2;
  }
  return out;
}

/**
 The hasher of a batch.
*/
looma_spec_hash_Hasher
looma_spec_hash_batch_hasher(looma_spec_params_Params params, Eurydice_borrow_slice_u8 pk_seed)
{
  looma_spec_params_Params uu____0 = params;
  return
    (
      KRML_CLITERAL(looma_spec_hash_Hasher){
        .params = uu____0,
        .pk_seed = looma_spec_params_to_node(slice_subslice_to_shared_72(pk_seed, params.n)),
        .position = LOOMA_SPEC_ADDRESS_BATCH
      }
    );
}

Eurydice_arr_00
looma_spec_header_BATCH_CONTEXT_local_0 =
  { .data = { 76U, 111U, 111U, 109U, 97U, 32U, 98U, 97U, 116U, 99U, 104U, 32U, 118U, 49U, 0U } };

/**
 Returns `true` if the option is a [`None`] value.

 # Examples

 ```
 let x: Option<u32> = Some(2);
 assert_eq!(x.is_none(), false);

 let x: Option<u32> = None;
 assert_eq!(x.is_none(), true);
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.is_none_99
with types looma_spec_header_Header

*/
static inline bool is_none_99_cb(const core_option_Option_68 *self)
{
  return !((ptrdiff_t)self->tag == (ptrdiff_t)1);
}

/**
 Writes a vector whose length takes `width` bytes.
*/
size_t
looma_spec_wire_put_vector(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  size_t width,
  Eurydice_borrow_slice_u8 bytes
)
{
  size_t at0 = looma_spec_wire_put_uint(out, at, width, (uint64_t)bytes.meta);
  return looma_spec_wire_put(out, at0, bytes);
}

/**
 The WOTS+ parameters.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
looma_spec_params_Params looma_spec_params_params_df(looma_spec_params_Suite self)
{
  switch (self)
  {
    case looma_spec_params_Suite_N32W4:
      {
        break;
      }
    case looma_spec_params_Suite_N16W4:
      {
        return (KRML_CLITERAL(looma_spec_params_Params){ .n = (size_t)16U, .lg_w = (size_t)2U });
      }
    case looma_spec_params_Suite_N16W16:
      {
        return (KRML_CLITERAL(looma_spec_params_Params){ .n = (size_t)16U, .lg_w = (size_t)4U });
      }
    default:
      {
        KRML_HOST_EPRINTF("KaRaMeL incomplete match at %s:%d\n", __FILE__, __LINE__);
        KRML_HOST_EXIT(253U);
      }
  }
  return (KRML_CLITERAL(looma_spec_params_Params){ .n = (size_t)32U, .lg_w = (size_t)2U });
}

/**
 The TLS SignatureScheme.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
uint16_t looma_spec_params_scheme_df(looma_spec_params_Suite self)
{
  return (uint16_t)(uint32_t)(uint16_t)self;
}

/**
 Writes a header and returns its length.
*/
size_t
looma_spec_header_encode_header(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_header_Header *header
)
{
  size_t n = looma_spec_params_params_df(header->suite).n;
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue0 = { .data = { LOOMA_SPEC_HEADER_VERSION } };
  size_t at = looma_spec_wire_put(out, (size_t)0U, array_to_slice_shared_79(&lvalue0));
  size_t
  at0 =
    looma_spec_wire_put_uint(out,
      at,
      (size_t)2U,
      (uint64_t)(uint32_t)looma_spec_params_scheme_df(header->suite));
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue = { .data = { header->height } };
  size_t at1 = looma_spec_wire_put(out, at0, array_to_slice_shared_79(&lvalue));
  size_t at2 = looma_spec_wire_put(out, at1, array_to_slice_shared_01(&header->owner_id));
  size_t at3 = looma_spec_wire_put_vector(out, at2, (size_t)1U, header->group_id);
  size_t at4 = looma_spec_wire_put(out, at3, array_to_slice_shared_6e(&header->signer_id));
  size_t at5 = looma_spec_wire_put_uint(out, at4, (size_t)8U, header->epoch);
  size_t at6 = looma_spec_wire_put_uint(out, at5, (size_t)8U, header->valid_from);
  size_t at7 = looma_spec_wire_put_uint(out, at6, (size_t)8U, header->valid_to);
  Eurydice_mut_borrow_slice_u8 uu____0 = out;
  size_t uu____1 = at7;
  size_t
  at8 =
    looma_spec_wire_put(uu____0,
      uu____1,
      array_to_subslice_to_shared_21(&header->pk_seed, n));
  Eurydice_mut_borrow_slice_u8 uu____2 = out;
  size_t uu____3 = at8;
  return looma_spec_wire_put(uu____2, uu____3, array_to_subslice_to_shared_21(&header->root, n));
}

/**
A monomorphic instance of core.result.Result
with types core_convert_Infallible, looma_spec_refusal_Refusal

*/
typedef struct Result_05_s
{
  core_result_Result_fc_tags tag;
  union {
    core_convert_Infallible case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
Result_05;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, ()

*/
typedef struct ControlFlow_47_s
{
  ControlFlow_47_tags tag;
  Result_05 f0;
}
ControlFlow_47;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, size_t

*/
typedef struct ControlFlow_91_s
{
  ControlFlow_47_tags tag;
  union {
    size_t case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_91;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, (Eurydice_borrow_slice_u8 * Eurydice_borrow_slice_u8)

*/
typedef struct ControlFlow_fb_s
{
  ControlFlow_47_tags tag;
  union {
    Eurydice_borrow_slice_u8_x2 case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_fb;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, (uint64_t * Eurydice_borrow_slice_u8)

*/
typedef struct ControlFlow_8b_s
{
  ControlFlow_47_tags tag;
  union {
    tuple_d6 case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_8b;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, looma_spec_params_Suite

*/
typedef struct ControlFlow_dc_s
{
  ControlFlow_47_tags tag;
  union {
    looma_spec_params_Suite case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_dc;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, (Eurydice_arr_ec * Eurydice_borrow_slice_u8)

*/
typedef struct ControlFlow_d2_s
{
  ControlFlow_47_tags tag;
  union {
    tuple_6c case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_d2;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, (Eurydice_array_u8x8 * Eurydice_borrow_slice_u8)

*/
typedef struct ControlFlow_6d_s
{
  ControlFlow_47_tags tag;
  union {
    tuple_bd case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_6d;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, looma_spec_header_Header

*/
typedef struct ControlFlow_70_s
{
  ControlFlow_47_tags tag;
  union {
    looma_spec_header_Header case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_70;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, Eurydice_borrow_slice_u8

*/
typedef struct ControlFlow_55_s
{
  ControlFlow_47_tags tag;
  union {
    Eurydice_borrow_slice_u8 case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_55;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, looma_spec_signature_SignatureType

*/
typedef struct ControlFlow_34_s
{
  ControlFlow_47_tags tag;
  union {
    looma_spec_signature_SignatureType case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_34;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, (Eurydice_arr_b2 * Eurydice_borrow_slice_u8)

*/
typedef struct ControlFlow_58_s
{
  ControlFlow_47_tags tag;
  union {
    tuple_d8 case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_58;

/**
A monomorphic instance of core.ops.control_flow.ControlFlow
with types core_result_Result_05, looma_spec_signature_Signature

*/
typedef struct ControlFlow_0a_s
{
  ControlFlow_47_tags tag;
  union {
    looma_spec_signature_Signature case_Continue;
    Result_05 case_Break;
  }
  val;
}
ControlFlow_0a;

/**
A monomorphic instance of core.result.Result
with types Eurydice_borrow_slice_u8, looma_spec_refusal_Refusal

*/
typedef struct Result_7e_s
{
  core_result_Result_fc_tags tag;
  union {
    Eurydice_borrow_slice_u8 case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
Result_7e;

/**
A monomorphic instance of core.result.Result
with types looma_spec_signature_SignatureType, looma_spec_refusal_Refusal

*/
typedef struct Result_84_s
{
  core_result_Result_fc_tags tag;
  union {
    looma_spec_signature_SignatureType case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
Result_84;

/**
 Transforms the `Option<T>` into a [`Result<T, E>`], mapping [`Some(v)`] to
 [`Ok(v)`] and [`None`] to [`Err(err)`].

 Arguments passed to `ok_or` are eagerly evaluated; if you are passing the
 result of a function call, it is recommended to use [`ok_or_else`], which is
 lazily evaluated.

 [`Ok(v)`]: Ok
 [`Err(err)`]: Err
 [`Some(v)`]: Some
 [`ok_or_else`]: Option::ok_or_else

 # Examples

 ```
 let x = Some("foo");
 assert_eq!(x.ok_or(0), Ok("foo"));

 let x: Option<&str> = None;
 assert_eq!(x.ok_or(0), Err(0));
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.ok_or_99
with types looma_spec_params_Suite, looma_spec_refusal_Refusal

*/
static inline core_result_Result_ef
ok_or_99_73(core_option_Option_15 self, looma_spec_refusal_Refusal err)
{
  if (!(self.tag == core_option_None))
  {
    looma_spec_params_Suite v = self.f0;
    return
      (KRML_CLITERAL(core_result_Result_ef){ .tag = core_result_Ok, .val = { .case_Ok = v } });
  }
  return
    (KRML_CLITERAL(core_result_Result_ef){ .tag = core_result_Err, .val = { .case_Err = err } });
}

/**
 Transforms the `Option<T>` into a [`Result<T, E>`], mapping [`Some(v)`] to
 [`Ok(v)`] and [`None`] to [`Err(err)`].

 Arguments passed to `ok_or` are eagerly evaluated; if you are passing the
 result of a function call, it is recommended to use [`ok_or_else`], which is
 lazily evaluated.

 [`Ok(v)`]: Ok
 [`Err(err)`]: Err
 [`Some(v)`]: Some
 [`ok_or_else`]: Option::ok_or_else

 # Examples

 ```
 let x = Some("foo");
 assert_eq!(x.ok_or(0), Ok("foo"));

 let x: Option<&str> = None;
 assert_eq!(x.ok_or(0), Err(0));
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.ok_or_99
with types size_t, looma_spec_refusal_Refusal

*/
static inline core_result_Result_2d
ok_or_99_7c(core_option_Option_87 self, looma_spec_refusal_Refusal err)
{
  if (!(self.tag == core_option_None))
  {
    size_t v = self.f0;
    return
      (KRML_CLITERAL(core_result_Result_2d){ .tag = core_result_Ok, .val = { .case_Ok = v } });
  }
  return
    (KRML_CLITERAL(core_result_Result_2d){ .tag = core_result_Err, .val = { .case_Err = err } });
}

/**
 Transforms the `Option<T>` into a [`Result<T, E>`], mapping [`Some(v)`] to
 [`Ok(v)`] and [`None`] to [`Err(err)`].

 Arguments passed to `ok_or` are eagerly evaluated; if you are passing the
 result of a function call, it is recommended to use [`ok_or_else`], which is
 lazily evaluated.

 [`Ok(v)`]: Ok
 [`Err(err)`]: Err
 [`Some(v)`]: Some
 [`ok_or_else`]: Option::ok_or_else

 # Examples

 ```
 let x = Some("foo");
 assert_eq!(x.ok_or(0), Ok("foo"));

 let x: Option<&str> = None;
 assert_eq!(x.ok_or(0), Err(0));
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.ok_or_99
with types Eurydice_dst_ref_shared uint8_t size_t, looma_spec_refusal_Refusal

*/
static inline Result_7e ok_or_99_54(core_option_Option_3c self, looma_spec_refusal_Refusal err)
{
  if (!(self.tag == core_option_None))
  {
    Eurydice_borrow_slice_u8 v = self.f0;
    return (KRML_CLITERAL(Result_7e){ .tag = core_result_Ok, .val = { .case_Ok = v } });
  }
  return (KRML_CLITERAL(Result_7e){ .tag = core_result_Err, .val = { .case_Err = err } });
}

/**
 Transforms the `Option<T>` into a [`Result<T, E>`], mapping [`Some(v)`] to
 [`Ok(v)`] and [`None`] to [`Err(err)`].

 Arguments passed to `ok_or` are eagerly evaluated; if you are passing the
 result of a function call, it is recommended to use [`ok_or_else`], which is
 lazily evaluated.

 [`Ok(v)`]: Ok
 [`Err(err)`]: Err
 [`Some(v)`]: Some
 [`ok_or_else`]: Option::ok_or_else

 # Examples

 ```
 let x = Some("foo");
 assert_eq!(x.ok_or(0), Ok("foo"));

 let x: Option<&str> = None;
 assert_eq!(x.ok_or(0), Err(0));
 ```
*/
/**
This function found in impl {core::option::Option<T>[@TraitClause0]}
*/
/**
A monomorphic instance of core.option.ok_or_99
with types looma_spec_signature_SignatureType, looma_spec_refusal_Refusal

*/
static inline Result_84 ok_or_99_49(core_option_Option_81 self, looma_spec_refusal_Refusal err)
{
  if (!(self.tag == core_option_None))
  {
    looma_spec_signature_SignatureType v = self.f0;
    return (KRML_CLITERAL(Result_84){ .tag = core_result_Ok, .val = { .case_Ok = v } });
  }
  return (KRML_CLITERAL(Result_84){ .tag = core_result_Err, .val = { .case_Err = err } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (), looma_spec_refusal_Refusal

*/
static inline ControlFlow_47 branch_fd_cf(core_result_Result_fc self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.f0;
    return
      (
        KRML_CLITERAL(ControlFlow_47){
          .tag = Break,
          .f0 = { .tag = core_result_Err, .val = { .case_Err = e } }
        }
      );
  }
  return (KRML_CLITERAL(ControlFlow_47){ .tag = Continue });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types size_t, looma_spec_refusal_Refusal

*/
static inline ControlFlow_91 branch_fd_7c(core_result_Result_2d self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_91){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  size_t v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_91){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (Eurydice_dst_ref_shared uint8_t size_t * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal

*/
static inline ControlFlow_fb branch_fd_e1(core_result_Result_b7 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_fb){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  Eurydice_borrow_slice_u8_x2 v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_fb){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (uint64_t * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal

*/
static inline ControlFlow_8b branch_fd_a1(core_result_Result_a2 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_8b){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  tuple_d6 v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_8b){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types looma_spec_params_Suite, looma_spec_refusal_Refusal

*/
static inline ControlFlow_dc branch_fd_73(core_result_Result_ef self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_dc){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  looma_spec_params_Suite v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_dc){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (Eurydice_arr uint8_t[[$32size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal

*/
static inline ControlFlow_d2 branch_fd_c7(core_result_Result_7c self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_d2){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  tuple_6c v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_d2){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (Eurydice_arr uint8_t[[$8size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal

*/
static inline ControlFlow_6d branch_fd_58(core_result_Result_35 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_6d){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  tuple_bd v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_6d){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types looma_spec_header_Header, looma_spec_refusal_Refusal

*/
static inline ControlFlow_70 branch_fd_d8(core_result_Result_96 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_70){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  looma_spec_header_Header v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_70){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types Eurydice_dst_ref_shared uint8_t size_t, looma_spec_refusal_Refusal

*/
static inline ControlFlow_55 branch_fd_54(Result_7e self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_55){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  Eurydice_borrow_slice_u8 v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_55){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types looma_spec_signature_SignatureType, looma_spec_refusal_Refusal

*/
static inline ControlFlow_34 branch_fd_49(Result_84 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_34){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  looma_spec_signature_SignatureType v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_34){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types (Eurydice_arr uint8_t[[$16size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal

*/
static inline ControlFlow_58 branch_fd_de(core_result_Result_f1 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_58){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  tuple_d8 v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_58){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::Try for core::result::Result<T, E>[@TraitClause0, @TraitClause1]}
*/
/**
A monomorphic instance of core.result.branch_fd
with types looma_spec_signature_Signature, looma_spec_refusal_Refusal

*/
static inline ControlFlow_0a branch_fd_75(core_result_Result_c3 self)
{
  if (!(self.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal e = self.val.case_Err;
    return
      (
        KRML_CLITERAL(ControlFlow_0a){
          .tag = Break,
          .val = { .case_Break = { .tag = core_result_Err, .val = { .case_Err = e } } }
        }
      );
  }
  looma_spec_signature_Signature v = self.val.case_Ok;
  return (KRML_CLITERAL(ControlFlow_0a){ .tag = Continue, .val = { .case_Continue = v } });
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_fc from_residual_9d_c9(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_fc){
        .tag = core_result_Err,
        .f0 = core_convert_from_29_d4(e)
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types looma_spec_params_Suite, looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_ef from_residual_9d_48(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_ef){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (uint64_t * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_a2 from_residual_9d_09(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_a2){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (Eurydice_dst_ref_shared uint8_t size_t * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_b7 from_residual_9d_db(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_b7){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types looma_spec_header_Header, looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_96 from_residual_9d_58(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_96){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (Eurydice_arr uint8_t[[$32size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_7c from_residual_9d_ca(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_7c){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (Eurydice_arr uint8_t[[$8size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_35 from_residual_9d_ca0(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_35){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (Eurydice_arr uint8_t[[$16size_t]] * Eurydice_dst_ref_shared uint8_t size_t), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_f1 from_residual_9d_ca1(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_f1){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types looma_spec_signature_Signature, looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_c3 from_residual_9d_0a(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_c3){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
 Reads `opaque x[len]`.
*/
core_result_Result_b7 looma_spec_wire_take(Eurydice_borrow_slice_u8 input, size_t len)
{
  if (!(len <= input.meta))
  {
    return
      (
        KRML_CLITERAL(core_result_Result_b7){
          .tag = core_result_Err,
          .val = { .case_Err = looma_spec_refusal_Refusal_Truncated }
        }
      );
  }
  return
    (
      KRML_CLITERAL(core_result_Result_b7){
        .tag = core_result_Ok,
        .val = {
          .case_Ok = {
            .fst = slice_subslice_to_shared_72(input, len),
            .snd = slice_subslice_from_shared_6d(input, len)
          }
        }
      }
    );
}

/**
 Reads an integer of `width` bytes.
*/
core_result_Result_a2 looma_spec_wire_take_uint(Eurydice_borrow_slice_u8 input, size_t width)
{
  ControlFlow_fb uu____0 = branch_fd_e1(looma_spec_wire_take(input, width));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_09(residual);
  }
  Eurydice_borrow_slice_u8_x2 val = uu____0.val.case_Continue;
  Eurydice_borrow_slice_u8_x2 uu____1 = val;
  Eurydice_borrow_slice_u8 bytes = uu____1.fst;
  Eurydice_borrow_slice_u8 rest = uu____1.snd;
  uint64_t value = 0ULL;
  for (size_t i = (size_t)0U; i < width; i++)
  {
    size_t i0 = i;
    value = value << 8U | (uint64_t)(uint32_t)bytes.ptr[i0];
  }
  return
    (
      KRML_CLITERAL(core_result_Result_a2){
        .tag = core_result_Ok,
        .val = { .case_Ok = { .fst = value, .snd = rest } }
      }
    );
}

/**
 Reads a vector whose length takes `width` bytes.
*/
core_result_Result_b7 looma_spec_wire_take_vector(Eurydice_borrow_slice_u8 input, size_t width)
{
  ControlFlow_8b uu____0 = branch_fd_a1(looma_spec_wire_take_uint(input, width));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_db(residual);
  }
  tuple_d6 val = uu____0.val.case_Continue;
  tuple_d6 uu____1 = val;
  uint64_t len = uu____1.fst;
  Eurydice_borrow_slice_u8 rest = uu____1.snd;
  return looma_spec_wire_take(rest, (size_t)len);
}

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 32
*/
core_result_Result_7c looma_spec_wire_take_array_ce(Eurydice_borrow_slice_u8 input)
{
  ControlFlow_fb uu____0 = branch_fd_e1(looma_spec_wire_take(input, (size_t)32U));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_ca(residual);
  }
  Eurydice_borrow_slice_u8_x2 val = uu____0.val.case_Continue;
  Eurydice_borrow_slice_u8_x2 uu____1 = val;
  Eurydice_borrow_slice_u8 bytes = uu____1.fst;
  Eurydice_borrow_slice_u8 rest = uu____1.snd;
  Eurydice_arr_ec array = { .data = { 0U } };
  Eurydice_slice_copy(array_to_slice_mut_01(&array), bytes, uint8_t);
  return
    (
      KRML_CLITERAL(core_result_Result_7c){
        .tag = core_result_Ok,
        .val = { .case_Ok = { .fst = array, .snd = rest } }
      }
    );
}

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 8
*/
core_result_Result_35 looma_spec_wire_take_array_70(Eurydice_borrow_slice_u8 input)
{
  ControlFlow_fb uu____0 = branch_fd_e1(looma_spec_wire_take(input, (size_t)8U));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_ca0(residual);
  }
  Eurydice_borrow_slice_u8_x2 val = uu____0.val.case_Continue;
  Eurydice_borrow_slice_u8_x2 uu____1 = val;
  Eurydice_borrow_slice_u8 bytes = uu____1.fst;
  Eurydice_borrow_slice_u8 rest = uu____1.snd;
  Eurydice_array_u8x8 array = { .data = { 0U } };
  Eurydice_slice_copy(array_to_slice_mut_6e(&array), bytes, uint8_t);
  return
    (
      KRML_CLITERAL(core_result_Result_35){
        .tag = core_result_Ok,
        .val = { .case_Ok = { .fst = array, .snd = rest } }
      }
    );
}

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 16
*/
core_result_Result_f1 looma_spec_wire_take_array_18(Eurydice_borrow_slice_u8 input)
{
  ControlFlow_fb uu____0 = branch_fd_e1(looma_spec_wire_take(input, (size_t)16U));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_ca1(residual);
  }
  Eurydice_borrow_slice_u8_x2 val = uu____0.val.case_Continue;
  Eurydice_borrow_slice_u8_x2 uu____1 = val;
  Eurydice_borrow_slice_u8 bytes = uu____1.fst;
  Eurydice_borrow_slice_u8 rest = uu____1.snd;
  Eurydice_arr_b2 array = { .data = { 0U } };
  Eurydice_slice_copy(array_to_slice_mut_29(&array), bytes, uint8_t);
  return
    (
      KRML_CLITERAL(core_result_Result_f1){
        .tag = core_result_Ok,
        .val = { .case_Ok = { .fst = array, .snd = rest } }
      }
    );
}

/**
 One check. The test of the vectors' strength switches off each call of this in turn.
*/
core_result_Result_fc
looma_spec_refusal_require(bool condition, looma_spec_refusal_Refusal otherwise)
{
  if (!condition)
  {
    return (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Err, .f0 = otherwise });
  }
  return (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Ok });
}

/**
This function found in impl {impl core::marker::Destruct for looma_spec::refusal::Refusal}
*/
void looma_spec_refusal_Refusal_drop_glue_bd(looma_spec_refusal_Refusal *_)
{

}

/**
 The suite of a SignatureScheme, if that is one of Looma's.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
core_option_Option_15 looma_spec_params_from_scheme_df(uint16_t scheme)
{
  switch ((uint32_t)scheme)
  {
    case 65473U:
      {
        break;
      }
    case 65474U:
      {
        return
          (
            KRML_CLITERAL(core_option_Option_15){
              .tag = core_option_Some,
              .f0 = looma_spec_params_Suite_N16W4
            }
          );
      }
    case 65476U:
      {
        return
          (
            KRML_CLITERAL(core_option_Option_15){
              .tag = core_option_Some,
              .f0 = looma_spec_params_Suite_N16W16
            }
          );
      }
    default:
      {
        return (KRML_CLITERAL(core_option_Option_15){ .tag = core_option_None });
      }
  }
  return
    (
      KRML_CLITERAL(core_option_Option_15){
        .tag = core_option_Some,
        .f0 = looma_spec_params_Suite_N32W4
      }
    );
}

/**
 Reads a header, whose own suite gives n.
*/
core_result_Result_96 looma_spec_header_decode_header(Eurydice_borrow_slice_u8 bytes)
{
  ControlFlow_8b uu____0 = branch_fd_a1(looma_spec_wire_take_uint(bytes, (size_t)1U));
  core_result_Result_96 uu____1;
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_58(residual);
  }
  tuple_d6 val = uu____0.val.case_Continue;
  tuple_d6 uu____2 = val;
  uint64_t version = uu____2.fst;
  Eurydice_borrow_slice_u8 rest0 = uu____2.snd;
  ControlFlow_47
  uu____3 =
    branch_fd_cf(looma_spec_refusal_require(version == (uint32_t)LOOMA_SPEC_HEADER_VERSION,
        looma_spec_refusal_Refusal_HeaderVersion));
  if (uu____3.tag == Continue)
  {
    ControlFlow_8b uu____4 = branch_fd_a1(looma_spec_wire_take_uint(rest0, (size_t)2U));
    if (uu____4.tag == Continue)
    {
      tuple_d6 val0 = uu____4.val.case_Continue;
      tuple_d6 uu____5 = val0;
      uint64_t scheme = uu____5.fst;
      Eurydice_borrow_slice_u8 rest1 = uu____5.snd;
      ControlFlow_dc
      uu____6 =
        branch_fd_73(ok_or_99_73(looma_spec_params_from_scheme_df((uint16_t)scheme),
            looma_spec_refusal_Refusal_HeaderSuite));
      if (uu____6.tag == Continue)
      {
        looma_spec_params_Suite val1 = uu____6.val.case_Continue;
        looma_spec_params_Suite suite = val1;
        ControlFlow_8b uu____7 = branch_fd_a1(looma_spec_wire_take_uint(rest1, (size_t)1U));
        if (uu____7.tag == Continue)
        {
          tuple_d6 val2 = uu____7.val.case_Continue;
          tuple_d6 uu____8 = val2;
          uint64_t height = uu____8.fst;
          Eurydice_borrow_slice_u8 rest2 = uu____8.snd;
          ControlFlow_47
          uu____9 =
            branch_fd_cf(looma_spec_refusal_require(height <= (uint32_t)LOOMA_SPEC_PARAMS_MAX_HEIGHT,
                looma_spec_refusal_Refusal_HeaderHeight));
          if (uu____9.tag == Continue)
          {
            ControlFlow_d2 uu____10 = branch_fd_c7(looma_spec_wire_take_array_ce(rest2));
            if (uu____10.tag == Continue)
            {
              tuple_6c val3 = uu____10.val.case_Continue;
              tuple_6c uu____11 = val3;
              Eurydice_arr_ec owner_id = uu____11.fst;
              Eurydice_borrow_slice_u8 rest3 = uu____11.snd;
              ControlFlow_fb
              uu____12 = branch_fd_e1(looma_spec_wire_take_vector(rest3, (size_t)1U));
              if (uu____12.tag == Continue)
              {
                Eurydice_borrow_slice_u8_x2 val4 = uu____12.val.case_Continue;
                Eurydice_borrow_slice_u8_x2 uu____13 = val4;
                Eurydice_borrow_slice_u8 group_id = uu____13.fst;
                Eurydice_borrow_slice_u8 rest4 = uu____13.snd;
                ControlFlow_47
                uu____14 =
                  branch_fd_cf(looma_spec_refusal_require(group_id.meta <=
                        LOOMA_SPEC_HEADER_MAX_GROUP_ID,
                      looma_spec_refusal_Refusal_GroupIdLength));
                if (uu____14.tag == Continue)
                {
                  ControlFlow_6d uu____15 = branch_fd_58(looma_spec_wire_take_array_70(rest4));
                  if (uu____15.tag == Continue)
                  {
                    tuple_bd val5 = uu____15.val.case_Continue;
                    tuple_bd uu____16 = val5;
                    Eurydice_array_u8x8 signer_id = uu____16.fst;
                    Eurydice_borrow_slice_u8 rest5 = uu____16.snd;
                    ControlFlow_8b
                    uu____17 = branch_fd_a1(looma_spec_wire_take_uint(rest5, (size_t)8U));
                    if (uu____17.tag == Continue)
                    {
                      tuple_d6 val6 = uu____17.val.case_Continue;
                      tuple_d6 uu____18 = val6;
                      uint64_t epoch = uu____18.fst;
                      Eurydice_borrow_slice_u8 rest6 = uu____18.snd;
                      ControlFlow_8b
                      uu____19 = branch_fd_a1(looma_spec_wire_take_uint(rest6, (size_t)8U));
                      if (uu____19.tag == Continue)
                      {
                        tuple_d6 val7 = uu____19.val.case_Continue;
                        tuple_d6 uu____20 = val7;
                        uint64_t valid_from = uu____20.fst;
                        Eurydice_borrow_slice_u8 rest7 = uu____20.snd;
                        ControlFlow_8b
                        uu____21 = branch_fd_a1(looma_spec_wire_take_uint(rest7, (size_t)8U));
                        if (uu____21.tag == Continue)
                        {
                          tuple_d6 val8 = uu____21.val.case_Continue;
                          tuple_d6 uu____22 = val8;
                          uint64_t valid_to = uu____22.fst;
                          Eurydice_borrow_slice_u8 rest8 = uu____22.snd;
                          Eurydice_borrow_slice_u8 uu____23 = rest8;
                          ControlFlow_fb
                          uu____24 =
                            branch_fd_e1(looma_spec_wire_take(uu____23,
                                looma_spec_params_params_df(suite).n));
                          if (uu____24.tag == Continue)
                          {
                            Eurydice_borrow_slice_u8_x2 val9 = uu____24.val.case_Continue;
                            Eurydice_borrow_slice_u8_x2 uu____25 = val9;
                            Eurydice_borrow_slice_u8 pk_seed = uu____25.fst;
                            Eurydice_borrow_slice_u8 rest9 = uu____25.snd;
                            Eurydice_borrow_slice_u8 uu____26 = rest9;
                            ControlFlow_fb
                            uu____27 =
                              branch_fd_e1(looma_spec_wire_take(uu____26,
                                  looma_spec_params_params_df(suite).n));
                            if (uu____27.tag == Continue)
                            {
                              Eurydice_borrow_slice_u8_x2 val10 = uu____27.val.case_Continue;
                              Eurydice_borrow_slice_u8_x2 uu____28 = val10;
                              Eurydice_borrow_slice_u8 root = uu____28.fst;
                              Eurydice_borrow_slice_u8 rest = uu____28.snd;
                              ControlFlow_47
                              uu____29 =
                                branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest,
                                      uint8_t,
                                      bool),
                                    looma_spec_refusal_Refusal_TrailingBytes));
                              if (uu____29.tag == Continue)
                              {
                                looma_spec_params_Suite uu____30 = suite;
                                uint8_t uu____31 = (uint8_t)height;
                                Eurydice_arr_ec uu____32 = owner_id;
                                Eurydice_borrow_slice_u8 uu____33 = group_id;
                                Eurydice_array_u8x8 uu____34 = signer_id;
                                uint64_t uu____35 = epoch;
                                uint64_t uu____36 = valid_from;
                                uint64_t uu____37 = valid_to;
                                Eurydice_arr_ec uu____38 = looma_spec_params_to_node(pk_seed);
                                return
                                  (
                                    KRML_CLITERAL(core_result_Result_96){
                                      .tag = core_result_Ok,
                                      .val = {
                                        .case_Ok = {
                                          .suite = uu____30, .height = uu____31,
                                          .owner_id = uu____32, .group_id = uu____33,
                                          .signer_id = uu____34, .epoch = uu____35,
                                          .valid_from = uu____36, .valid_to = uu____37,
                                          .pk_seed = uu____38,
                                          .root = looma_spec_params_to_node(root)
                                        }
                                      }
                                    }
                                  );
                              }
                              else
                              {
                                Result_05 residual = uu____29.f0;
                                uu____1 = from_residual_9d_58(residual);
                              }
                            }
                            else
                            {
                              Result_05 residual = uu____27.val.case_Break;
                              uu____1 = from_residual_9d_58(residual);
                            }
                          }
                          else
                          {
                            Result_05 residual = uu____24.val.case_Break;
                            uu____1 = from_residual_9d_58(residual);
                          }
                        }
                        else
                        {
                          Result_05 residual = uu____21.val.case_Break;
                          uu____1 = from_residual_9d_58(residual);
                        }
                      }
                      else
                      {
                        Result_05 residual = uu____19.val.case_Break;
                        uu____1 = from_residual_9d_58(residual);
                      }
                    }
                    else
                    {
                      Result_05 residual = uu____17.val.case_Break;
                      uu____1 = from_residual_9d_58(residual);
                    }
                  }
                  else
                  {
                    Result_05 residual = uu____15.val.case_Break;
                    uu____1 = from_residual_9d_58(residual);
                  }
                }
                else
                {
                  Result_05 residual = uu____14.f0;
                  uu____1 = from_residual_9d_58(residual);
                }
              }
              else
              {
                Result_05 residual = uu____12.val.case_Break;
                uu____1 = from_residual_9d_58(residual);
              }
            }
            else
            {
              Result_05 residual = uu____10.val.case_Break;
              uu____1 = from_residual_9d_58(residual);
            }
          }
          else
          {
            Result_05 residual = uu____9.f0;
            uu____1 = from_residual_9d_58(residual);
          }
        }
        else
        {
          Result_05 residual = uu____7.val.case_Break;
          uu____1 = from_residual_9d_58(residual);
        }
      }
      else
      {
        Result_05 residual = uu____6.val.case_Break;
        uu____1 = from_residual_9d_58(residual);
      }
    }
    else
    {
      Result_05 residual = uu____4.val.case_Break;
      uu____1 = from_residual_9d_58(residual);
    }
  }
  else
  {
    Result_05 residual = uu____3.f0;
    uu____1 = from_residual_9d_58(residual);
  }
  return uu____1;
}

/**
 Writes the message that `sig_lt` signs and returns its length. The prefix keeps it apart from a
 TLS CertificateVerify made with the same key.
*/
size_t
looma_spec_header_batch_message(
  Eurydice_mut_borrow_slice_u8 out,
  Eurydice_borrow_slice_u8 header
)
{
  arr_c7 lit;
  uint8_t repeat_expression[64U];
  memset(repeat_expression, 32U, (size_t)64U * sizeof (uint8_t));
  memcpy(lit.data, repeat_expression, (size_t)64U * sizeof (uint8_t));
  /* original Rust expression is not an lvalue in C */
  arr_c7 lvalue = lit;
  size_t at = looma_spec_wire_put(out, (size_t)0U, array_to_slice_shared_17(&lvalue));
  size_t at0 = looma_spec_wire_put(out, at, LOOMA_SPEC_HEADER_BATCH_CONTEXT);
  return looma_spec_wire_put(out, at0, header);
}

/**
 Checks that the lifetime is positive and at most `max_lifetime` seconds.
*/
core_result_Result_fc
looma_spec_header_check_lifetime(const looma_spec_header_Header *header, uint64_t max_lifetime)
{
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require(header->valid_from < header->valid_to,
        looma_spec_refusal_Refusal_LifetimeNotPositive));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_c9(residual);
  }
  return
    looma_spec_refusal_require(header->valid_to - header->valid_from <= max_lifetime,
      looma_spec_refusal_Refusal_LifetimeTooLong);
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types core_option_Option looma_spec_hint_Hint, looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_d6 from_residual_9d_62(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_d6){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
 The length of a hint's encoding.
*/
size_t looma_spec_hint_hint_bytes(const looma_spec_hint_Hint *hint)
{
  return (size_t)5U + hint->owner_id_s.meta + hint->bloom.meta;
}

/**
 Writes a hint and returns its length.
*/
size_t
looma_spec_hint_encode_hint(Eurydice_mut_borrow_slice_u8 out, const looma_spec_hint_Hint *hint)
{
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue0 = { .data = { LOOMA_SPEC_HEADER_VERSION } };
  size_t at = looma_spec_wire_put(out, (size_t)0U, array_to_slice_shared_79(&lvalue0));
  size_t at0 = looma_spec_wire_put_vector(out, at, (size_t)1U, hint->owner_id_s);
  size_t at1 = looma_spec_wire_put_vector(out, at0, (size_t)2U, hint->bloom);
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue = { .data = { hint->k } };
  return looma_spec_wire_put(out, at1, array_to_slice_shared_79(&lvalue));
}

/**
 Reads a hint. One of an unknown version counts as none, whatever follows the version.
*/
core_result_Result_d6 looma_spec_hint_decode_hint(Eurydice_borrow_slice_u8 bytes)
{
  ControlFlow_8b uu____0 = branch_fd_a1(looma_spec_wire_take_uint(bytes, (size_t)1U));
  core_result_Result_d6 uu____1;
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_62(residual);
  }
  tuple_d6 val = uu____0.val.case_Continue;
  tuple_d6 uu____2 = val;
  uint64_t version = uu____2.fst;
  Eurydice_borrow_slice_u8 rest0 = uu____2.snd;
  if (version != (uint32_t)LOOMA_SPEC_HEADER_VERSION)
  {
    uu____1 =
      (
        KRML_CLITERAL(core_result_Result_d6){
          .tag = core_result_Ok,
          .val = { .case_Ok = { .tag = core_option_None } }
        }
      );
  }
  else
  {
    ControlFlow_fb uu____3 = branch_fd_e1(looma_spec_wire_take_vector(rest0, (size_t)1U));
    if (uu____3.tag == Continue)
    {
      Eurydice_borrow_slice_u8_x2 val0 = uu____3.val.case_Continue;
      Eurydice_borrow_slice_u8_x2 uu____4 = val0;
      Eurydice_borrow_slice_u8 owner_id_s = uu____4.fst;
      Eurydice_borrow_slice_u8 rest1 = uu____4.snd;
      ControlFlow_fb uu____5 = branch_fd_e1(looma_spec_wire_take_vector(rest1, (size_t)2U));
      if (uu____5.tag == Continue)
      {
        Eurydice_borrow_slice_u8_x2 val1 = uu____5.val.case_Continue;
        Eurydice_borrow_slice_u8_x2 uu____6 = val1;
        Eurydice_borrow_slice_u8 bloom = uu____6.fst;
        Eurydice_borrow_slice_u8 rest2 = uu____6.snd;
        ControlFlow_47
        uu____7 =
          branch_fd_cf(looma_spec_refusal_require(bloom.meta <= LOOMA_SPEC_HINT_MAX_BLOOM_BYTES,
              looma_spec_refusal_Refusal_BloomLength));
        if (uu____7.tag == Continue)
        {
          ControlFlow_8b uu____8 = branch_fd_a1(looma_spec_wire_take_uint(rest2, (size_t)1U));
          if (uu____8.tag == Continue)
          {
            tuple_d6 val2 = uu____8.val.case_Continue;
            tuple_d6 uu____9 = val2;
            uint64_t k = uu____9.fst;
            Eurydice_borrow_slice_u8 rest = uu____9.snd;
            bool uu____10;
            if (1ULL <= k)
            {
              uu____10 = k <= (uint32_t)LOOMA_SPEC_HINT_MAX_PROBES;
            }
            else
            {
              uu____10 = false;
            }
            ControlFlow_47
            uu____11 =
              branch_fd_cf(looma_spec_refusal_require(uu____10,
                  looma_spec_refusal_Refusal_ProbeCount));
            if (uu____11.tag == Continue)
            {
              ControlFlow_47
              uu____12 =
                branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest,
                      uint8_t,
                      bool),
                    looma_spec_refusal_Refusal_TrailingBytes));
              if (uu____12.tag == Continue)
              {
                return
                  (
                    KRML_CLITERAL(core_result_Result_d6){
                      .tag = core_result_Ok,
                      .val = {
                        .case_Ok = {
                          .tag = core_option_Some,
                          .f0 = { .owner_id_s = owner_id_s, .bloom = bloom, .k = (uint8_t)k }
                        }
                      }
                    }
                  );
              }
              else
              {
                Result_05 residual = uu____12.f0;
                uu____1 = from_residual_9d_62(residual);
              }
            }
            else
            {
              Result_05 residual = uu____11.f0;
              uu____1 = from_residual_9d_62(residual);
            }
          }
          else
          {
            Result_05 residual = uu____8.val.case_Break;
            uu____1 = from_residual_9d_62(residual);
          }
        }
        else
        {
          Result_05 residual = uu____7.f0;
          uu____1 = from_residual_9d_62(residual);
        }
      }
      else
      {
        Result_05 residual = uu____5.val.case_Break;
        uu____1 = from_residual_9d_62(residual);
      }
    }
    else
    {
      Result_05 residual = uu____3.val.case_Break;
      uu____1 = from_residual_9d_62(residual);
    }
  }
  return uu____1;
}

/**
 The size of a filter for this many batches.
*/
size_t looma_spec_hint_bloom_bytes(size_t batches)
{
  return core_num__usize__div_ceil(batches * LOOMA_SPEC_HINT_BITS_PER_BATCH, (size_t)8U);
}

/**
 A row that holds no batch.
*/
looma_spec_marks_Marks looma_spec_marks_free_row(void)
{
  return
    (
      KRML_CLITERAL(looma_spec_marks_Marks){
        .owner_id = { .data = { 0U } },
        .batch_id = { .data = { 0U } },
        .valid_to = 0ULL,
        .bits = { .data = { 0U } }
      }
    );
}

/**
 The row of a batch, or else a free one.
*/
core_option_Option_87
looma_spec_marks_row_for(
  Eurydice_dst_ref_shared_8e table,
  const Eurydice_arr_ec *owner_id,
  const Eurydice_arr_b2 *batch_id
)
{
  core_option_Option_87 own = { .tag = core_option_None };
  core_option_Option_87 free = { .tag = core_option_None };
  for (size_t i = (size_t)0U; i < table.meta; i++)
  {
    size_t i0 = i;
    if (table.ptr[i0].valid_to == 0ULL)
    {
      free = (KRML_CLITERAL(core_option_Option_87){ .tag = core_option_Some, .f0 = i0 });
    }
    else if (Eurydice_array_eq((size_t)32U, &table.ptr[i0].owner_id, owner_id, uint8_t))
    {
      if (Eurydice_array_eq((size_t)16U, &table.ptr[i0].batch_id, batch_id, uint8_t))
      {
        own = (KRML_CLITERAL(core_option_Option_87){ .tag = core_option_Some, .f0 = i0 });
      }
    }
  }
  if (!is_some_99_60(&own))
  {
    return free;
  }
  return own;
}

/**
 Whether the batch has a mark already, or its owner has marks in under `quota` unexpired batches.
*/
bool
looma_spec_marks_quota_allows(
  Eurydice_dst_ref_shared_8e table,
  size_t quota,
  const Eurydice_arr_ec *owner_id,
  const Eurydice_arr_b2 *batch_id,
  uint64_t now
)
{
  bool is_marked = false;
  size_t marked = (size_t)0U;
  for (size_t i = (size_t)0U; i < table.meta; i++)
  {
    size_t i0 = i;
    const looma_spec_marks_Marks *row = &table.ptr[i0];
    bool uu____0;
    if (row->valid_to != 0ULL)
    {
      if (Eurydice_array_eq((size_t)32U, &row->owner_id, owner_id, uint8_t))
      {
        uu____0 = Eurydice_array_eq((size_t)16U, &row->batch_id, batch_id, uint8_t);
      }
      else
      {
        uu____0 = false;
      }
    }
    else
    {
      uu____0 = false;
    }
    is_marked = is_marked || uu____0;
    if (Eurydice_array_eq((size_t)32U, &row->owner_id, owner_id, uint8_t))
    {
      if (now < row->valid_to)
      {
        marked++;
      }
    }
  }
  if (!is_marked)
  {
    return marked < quota;
  }
  return true;
}

/**
 Step 6, on the marks of one batch: a bit for each key, the low bit of byte 0 first.
*/
core_result_Result_fc
looma_spec_verifier_mark(Eurydice_mut_borrow_slice_u8 marks, uint32_t index)
{
  size_t at = (size_t)index / (size_t)8U;
  uint8_t bit = 1U << (uint32_t)(index % 8U);
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require((((uint32_t)marks.ptr[at] & (uint32_t)bit) & 0xFFU) ==
          0U,
        looma_spec_refusal_Refusal_KeyReused));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_c9(residual);
  }
  size_t uu____1 = at;
  marks.ptr[uu____1] = (uint32_t)marks.ptr[uu____1] | (uint32_t)bit;
  return (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Ok });
}

/**
 Step 6, for a signature that passed step 5 under a header with this `valid_to`. A table with no
 room refuses a new batch, because to forget a mark would allow a replay.
*/
core_result_Result_fc
looma_spec_marks_accept_once(
  Eurydice_dst_ref_mut_8e table,
  const looma_spec_signature_Signature *signature,
  uint64_t valid_to
)
{
  ControlFlow_91
  uu____0 =
    branch_fd_7c(ok_or_99_7c(looma_spec_marks_row_for((
            KRML_CLITERAL(Eurydice_dst_ref_shared_8e){ .ptr = table.ptr, .meta = table.meta }
          ),
          &signature->owner_id,
          &signature->batch_id),
        looma_spec_refusal_Refusal_OverQuota));
  core_result_Result_fc uu____1;
  if (uu____0.tag == Continue)
  {
    size_t val = uu____0.val.case_Continue;
    size_t at = val;
    looma_spec_marks_Marks row = table.ptr[at];
    ControlFlow_47
    uu____2 =
      branch_fd_cf(looma_spec_verifier_mark(array_to_slice_mut_92(&row.bits), signature->index));
    if (uu____2.tag == Continue)
    {
      row.owner_id = signature->owner_id;
      row.batch_id = signature->batch_id;
      if (row.valid_to < valid_to)
      {
        row.valid_to = valid_to;
      }
      table.ptr[at] = row;
      return (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Ok });
    }
    else
    {
      Result_05 residual = uu____2.f0;
      uu____1 = from_residual_9d_c9(residual);
    }
  }
  else
  {
    Result_05 residual = uu____0.val.case_Break;
    uu____1 = from_residual_9d_c9(residual);
  }
  return uu____1;
}

/**
 Frees the rows of the batches that have expired.
*/
void looma_spec_marks_expire(Eurydice_dst_ref_mut_8e table, uint64_t now)
{
  for (size_t i = (size_t)0U; i < table.meta; i++)
  {
    size_t i0 = i;
    if (table.ptr[i0].valid_to != 0ULL)
    {
      if (table.ptr[i0].valid_to <= now)
      {
        looma_spec_marks_Marks uu____0 = looma_spec_marks_free_row();
        table.ptr[i0] = uu____0;
      }
    }
  }
}

/**
 Element `i` of a string of n-byte values.
*/
Eurydice_borrow_slice_u8
looma_spec_params_nth(Eurydice_borrow_slice_u8 values, size_t n, size_t i)
{
  return
    slice_subslice_shared_c8(values,
      (KRML_CLITERAL(Range_87){ .start = i * n, .end = (i + (size_t)1U) * n }));
}

/**
 The chains of a key: `len` in equation 5.4.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_chains_5f(looma_spec_params_Params self)
{
  size_t uu____0 = looma_spec_params_len1_5f(self);
  return uu____0 + looma_spec_params_len2_5f(self);
}

/**
 The bytes in a WOTS+ signature.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_wots_bytes_5f(looma_spec_params_Params self)
{
  return looma_spec_params_chains_5f(self) * self.n;
}

/**
This function found in impl {impl looma_spec::crypto::Crypto for looma_spec::portable::host::Host}
*/
bool
looma_spec_portable_host_verify_long_term_16(
  Eurydice_borrow_slice_u8 public_key,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
)
{
  return looma_spec_portable_host_verify_long_term(public_key, message, signature);
}

/**
 Checks that the long-term key certified this encoded header.
*/
/**
A monomorphic instance of looma_spec.header.check_sig_lt
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_header_check_sig_lt_84(
  Eurydice_borrow_slice_u8 public_key,
  Eurydice_borrow_slice_u8 header,
  Eurydice_borrow_slice_u8 sig_lt
)
{
  arr_39 message = { .data = { 0U } };
  size_t len = looma_spec_header_batch_message(array_to_slice_mut_2d(&message), header);
  Eurydice_borrow_slice_u8 uu____0 = public_key;
  return
    looma_spec_refusal_require(looma_spec_portable_host_verify_long_term_16(uu____0,
        array_to_subslice_to_shared_211(&message, len),
        sig_lt),
      looma_spec_refusal_Refusal_LongTermSignature);
}

/**
This function found in impl {impl looma_spec::crypto::Crypto for looma_spec::portable::host::Host}
*/
Eurydice_arr_ec looma_spec_portable_host_sha256_16(Eurydice_dst_ref_shared_fe parts)
{
  return looma_spec_portable_host_sha256(parts);
}

/**
 `Trunc_n(SHA-256(PK.seed || toByte(0, 64 - n) || ADRSc || input))`.
*/
/**
A monomorphic instance of looma_spec.hash.tweak_hash
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_hash_tweak_hash_84(
  const looma_spec_hash_Hasher *hasher,
  const Eurydice_arr_80 *address,
  Eurydice_borrow_slice_u8 input
)
{
  size_t n = hasher->params.n;
  arr_c7 seed_block = { .data = { 0U } };
  Eurydice_mut_borrow_slice_u8 uu____0 = array_to_subslice_to_mut_211(&seed_block, n);
  Eurydice_slice_copy(uu____0, array_to_subslice_to_shared_21(&hasher->pk_seed, n), uint8_t);
  /* original Rust expression is not an lvalue in C */
  arr_8a
  lvalue =
    {
      .data = { array_to_slice_shared_17(&seed_block), array_to_slice_shared_980(address), input }
    };
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_ec
  lvalue0 = looma_spec_portable_host_sha256_16(array_to_slice_shared_8a1(&lvalue));
  return looma_spec_params_to_node(array_to_subslice_to_shared_21(&lvalue0, n));
}

/**
 From value `step` to value `step + 1` of chain `chain` of key `index`.
*/
/**
A monomorphic instance of looma_spec.chain.chain_step
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_chain_chain_step_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 value,
  uint32_t index,
  uint32_t chain,
  uint32_t step
)
{
  const looma_spec_hash_Hasher *uu____0 = hasher;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_80
  lvalue = looma_spec_address_chain_address(hasher->position, index, chain, step);
  return looma_spec_hash_tweak_hash_84(uu____0, &lvalue, value);
}

/**
 From value `start` to value `start + steps`.
*/
/**
A monomorphic instance of looma_spec.chain.chain
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_chain_chain_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 value,
  uint32_t index,
  uint32_t chain,
  uint32_t start,
  uint32_t steps
)
{
  Eurydice_arr_ec node = looma_spec_params_to_node(value);
  for (uint32_t i = start; i < start + steps; i++)
  {
    uint32_t step = i;
    const looma_spec_hash_Hasher *uu____0 = hasher;
    node =
      looma_spec_chain_chain_step_84(uu____0,
        array_to_subslice_to_shared_21(&node, hasher->params.n),
        index,
        chain,
        step);
  }
  return node;
}

/**
 The first n bytes of SHA-256 over the prefix and the message.
*/
/**
A monomorphic instance of looma_spec.digest.digest
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_digest_digest_84(
  size_t n,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
)
{
  arr_c1 prefix = { .data = { 0U } };
  size_t
  len = looma_spec_digest_digest_prefix(array_to_slice_mut_58(&prefix), signature, purpose);
  /* original Rust expression is not an lvalue in C */
  arr_ef lvalue = { .data = { array_to_subslice_to_shared_214(&prefix, len), message } };
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_ec
  lvalue0 = looma_spec_portable_host_sha256_16(array_to_slice_shared_8a0(&lvalue));
  return looma_spec_params_to_node(array_to_subslice_to_shared_21(&lvalue0, n));
}

/**
 The name of the key in a DER SubjectPublicKeyInfo.
*/
/**
A monomorphic instance of looma_spec.header.owner_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec looma_spec_header_owner_id_84(Eurydice_borrow_slice_u8 public_key)
{
  /* original Rust expression is not an lvalue in C */
  arr_dc lvalue = { .data = { public_key } };
  return looma_spec_portable_host_sha256_16(array_to_slice_shared_8a(&lvalue));
}

/**
 The name of the batch with this encoded header.
*/
/**
A monomorphic instance of looma_spec.header.batch_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_b2 looma_spec_header_batch_id_84(Eurydice_borrow_slice_u8 header)
{
  Eurydice_arr_b2 id = { .data = { 0U } };
  Eurydice_mut_borrow_slice_u8 uu____0 = array_to_slice_mut_29(&id);
  /* original Rust expression is not an lvalue in C */
  arr_dc lvalue = { .data = { header } };
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_ec
  lvalue0 = looma_spec_portable_host_sha256_16(array_to_slice_shared_8a(&lvalue));
  Eurydice_slice_copy(uu____0, array_to_subslice_to_shared_21(&lvalue0, (size_t)16U), uint8_t);
  return id;
}

/**
 The bit that probe `i` of a batch tests in a filter of `len` bytes.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_probe
with types looma_spec_portable_host_Host
with const generics

*/
size_t looma_spec_hint_bloom_probe_84(const Eurydice_arr_b2 *batch_id, uint8_t i, size_t len)
{
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue = { .data = { (uint8_t)((uint32_t)i / 8U) } };
  /* original Rust expression is not an lvalue in C */
  arr_ef
  lvalue0 = { .data = { array_to_slice_shared_29(batch_id), array_to_slice_shared_79(&lvalue) } };
  Eurydice_arr_ec
  block = looma_spec_portable_host_sha256_16(array_to_slice_shared_8a0(&lvalue0));
  size_t at = (size_t)4U * (size_t)((uint32_t)i % 8U & 0xFFU);
  uint32_t
  word =
    core_num__u32__from_be_bytes((
        KRML_CLITERAL(array_u8x4){
          .data = {
            block.data[at],
            block.data[at + (size_t)1U],
            block.data[at + (size_t)2U],
            block.data[at + (size_t)3U]
          }
        }
      ));
  return (size_t)(word % (8U * (uint32_t)len));
}

/**
 Adds a batch to a filter.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_insert
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_hint_bloom_insert_84(
  Eurydice_mut_borrow_slice_u8 bloom,
  uint8_t k,
  const Eurydice_arr_b2 *batch_id
)
{
  for (uint8_t i = 0U; i < k; i = (uint32_t)i + 1U)
  {
    uint8_t i0 = i;
    size_t bit = looma_spec_hint_bloom_probe_84(batch_id, i0, bloom.meta);
    size_t uu____0 = bit / (size_t)8U;
    bloom.ptr[uu____0] = (uint32_t)bloom.ptr[uu____0] | 1U << (uint32_t)(bit % (size_t)8U);
  }
}

/**
 Whether every probe of a batch is set. An empty filter holds nothing.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_contains
with types looma_spec_portable_host_Host
with const generics

*/
bool
looma_spec_hint_bloom_contains_84(
  Eurydice_borrow_slice_u8 bloom,
  uint8_t k,
  const Eurydice_arr_b2 *batch_id
)
{
  if (!core_slice___T___is_empty(bloom, uint8_t, bool))
  {
    bool all_set = true;
    for (uint8_t i = 0U; i < k; i = (uint32_t)i + 1U)
    {
      uint8_t i0 = i;
      size_t bit = looma_spec_hint_bloom_probe_84(batch_id, i0, bloom.meta);
      all_set =
        all_set &&
          (((uint32_t)bloom.ptr[bit / (size_t)8U] >> (uint32_t)(bit % (size_t)8U) & 1U) & 0xFFU) ==
            1U;
    }
    return all_set;
  }
  return false;
}

/**
 Node `index` at `height`, from its two children.
*/
/**
A monomorphic instance of looma_spec.merkle.parent
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_parent_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 left,
  Eurydice_borrow_slice_u8 right,
  uint8_t height,
  uint32_t index
)
{
  arr_c7 children = { .data = { 0U } };
  size_t at = looma_spec_wire_put(array_to_slice_mut_17(&children), (size_t)0U, left);
  size_t at0 = looma_spec_wire_put(array_to_slice_mut_17(&children), at, right);
  const looma_spec_hash_Hasher *uu____0 = hasher;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_80
  lvalue = looma_spec_address_node_address(hasher->position, (uint32_t)height, index);
  const Eurydice_arr_80 *uu____1 = &lvalue;
  return
    looma_spec_hash_tweak_hash_84(uu____0,
      uu____1,
      array_to_subslice_to_shared_212(&children, at0));
}

/**
 Node `index` at `height`. Algorithm 9, with the leaves given.

 Calls spell out its path, so that a proof by induction can put its hypothesis in their place.
*/
/**
A monomorphic instance of looma_spec.merkle.node
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_node_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint8_t height,
  uint32_t index
)
{
  size_t n = hasher->params.n;
  if (!(height == 0U))
  {
    Eurydice_arr_ec
    left = looma_spec_merkle_node_84(hasher, leaves, (uint32_t)height - 1U, 2U * index);
    Eurydice_arr_ec
    right = looma_spec_merkle_node_84(hasher, leaves, (uint32_t)height - 1U, 2U * index + 1U);
    const looma_spec_hash_Hasher *uu____0 = hasher;
    Eurydice_borrow_slice_u8 uu____1 = array_to_subslice_to_shared_21(&left, n);
    return
      looma_spec_merkle_parent_84(uu____0,
        uu____1,
        array_to_subslice_to_shared_21(&right, n),
        height,
        index);
  }
  return looma_spec_params_to_node(looma_spec_params_nth(leaves, n, (size_t)index));
}

/**
 The root over 2^`height` leaves.
*/
/**
A monomorphic instance of looma_spec.merkle.root_from_leaves
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_root_from_leaves_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint8_t height
)
{
  return looma_spec_merkle_node_84(hasher, leaves, height, 0U);
}

/**
 Writes the siblings on the way from leaf `index` to the root. Algorithm 10, lines 1 to 4.
*/
/**
A monomorphic instance of looma_spec.merkle.auth_path
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_merkle_auth_path_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint32_t index,
  uint8_t height
)
{
  size_t n = hasher->params.n;
  for (uint8_t i = 0U; i < height; i = (uint32_t)i + 1U)
  {
    uint8_t level = i;
    Eurydice_arr_ec
    sibling = looma_spec_merkle_node_84(hasher, leaves, level, index >> (uint32_t)level ^ 1U);
    Eurydice_mut_borrow_slice_u8 uu____0 = out;
    size_t uu____1 = (size_t)(uint32_t)level * n;
    looma_spec_wire_put(uu____0, uu____1, array_to_subslice_to_shared_21(&sibling, n));
  }
}

/**
 Climbs `height` levels from leaf `index`. Algorithm 11, from line 6.
*/
/**
A monomorphic instance of looma_spec.merkle.root_from_path
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_root_from_path_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaf,
  uint32_t index,
  Eurydice_borrow_slice_u8 path,
  uint8_t height
)
{
  size_t n = hasher->params.n;
  Eurydice_arr_ec node = looma_spec_params_to_node(leaf);
  for (uint8_t i = 0U; i < height; i = (uint32_t)i + 1U)
  {
    uint8_t level = i;
    Eurydice_borrow_slice_u8 sibling = looma_spec_params_nth(path, n, (size_t)(uint32_t)level);
    uint32_t above = index >> (uint32_t)(((uint32_t)level + 1U) & 0xFFU);
    Eurydice_arr_ec uu____0;
    if ((index >> (uint32_t)level & 1U) == 0U)
    {
      const looma_spec_hash_Hasher *uu____1 = hasher;
      uu____0 =
        looma_spec_merkle_parent_84(uu____1,
          array_to_subslice_to_shared_21(&node, n),
          sibling,
          (uint32_t)level + 1U,
          above);
    }
    else
    {
      const looma_spec_hash_Hasher *uu____2 = hasher;
      Eurydice_borrow_slice_u8 uu____3 = sibling;
      uu____0 =
        looma_spec_merkle_parent_84(uu____2,
          uu____3,
          array_to_subslice_to_shared_21(&node, n),
          (uint32_t)level + 1U,
          above);
    }
    node = uu____0;
  }
  return node;
}

uint8_t looma_spec_portable_status(core_result_Result_fc verdict)
{
  if (!(verdict.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal refusal = verdict.f0;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  return LOOMA_SPEC_PORTABLE_OK;
}

/**
 The verifier's step that refuses for this reason.
*/
/**
This function found in impl {looma_spec::refusal::Refusal}
*/
uint8_t looma_spec_refusal_step_91(looma_spec_refusal_Refusal self)
{
  return (uint32_t)(uint8_t)(uint32_t)(uint8_t)self >> 4U;
}

/**
 The alert that ends a handshake for this reason.
*/
/**
This function found in impl {looma_spec::refusal::Refusal}
*/
looma_spec_refusal_Alert looma_spec_refusal_alert_91(looma_spec_refusal_Refusal self)
{
  switch ((uint32_t)looma_spec_refusal_step_91(self))
  {
    case 1U:
      {
        break;
      }
    case 2U:
      {
        return looma_spec_refusal_Alert_DecodeError;
      }
    case 8U:
      {
        return looma_spec_refusal_Alert_DecodeError;
      }
    case 4U:
      {
        return looma_spec_refusal_Alert_CertificateUnknown;
      }
    default:
      {
        return looma_spec_refusal_Alert_DecryptError;
      }
  }
  return looma_spec_refusal_Alert_IllegalParameter;
}

/**
 The TLS alert for a status that is a refusal.
*/
uint8_t looma_spec_portable_alert(looma_spec_refusal_Refusal refusal)
{
  return (uint8_t)(uint32_t)(uint8_t)looma_spec_refusal_alert_91(refusal);
}

/**
 The name of the key in a DER SubjectPublicKeyInfo.
*/
Eurydice_arr_ec looma_spec_portable_owner_id(Eurydice_borrow_slice_u8 public_key)
{
  return looma_spec_header_owner_id_84(public_key);
}

/**
 The name of the batch with this encoded header.
*/
Eurydice_arr_b2 looma_spec_portable_batch_id(Eurydice_borrow_slice_u8 header)
{
  return looma_spec_header_batch_id_84(header);
}

/**
 The id of DER certificates that each follow their 3-byte length, as in a key record.
*/
/**
A monomorphic instance of looma_spec.reference.chain_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec looma_spec_reference_chain_id_84(Eurydice_borrow_slice_u8 chain)
{
  /* original Rust expression is not an lvalue in C */
  arr_dc lvalue = { .data = { chain } };
  return looma_spec_portable_host_sha256_16(array_to_slice_shared_8a(&lvalue));
}

/**
 The name of a chain: DER certificates, each after its 3-byte length.
*/
Eurydice_arr_ec looma_spec_portable_chain_id(Eurydice_borrow_slice_u8 chain)
{
  return looma_spec_reference_chain_id_84(chain);
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types (looma_spec_record_Record * looma_spec_header_Header), looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_9d from_residual_9d_d9(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_9d){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
 Compresses the chain ends into the one-time public key, which is a leaf of the batch.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_ends
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_ends_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 ends,
  uint32_t index
)
{
  const looma_spec_hash_Hasher *uu____0 = hasher;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_80 lvalue = looma_spec_address_leaf_address(hasher->position, index);
  return looma_spec_hash_tweak_hash_84(uu____0, &lvalue, ends);
}

/**
 Value 0 of chain `chain` of key `index`.
*/
/**
A monomorphic instance of looma_spec.wots.chain_secret
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_chain_secret_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  uint32_t chain
)
{
  const looma_spec_hash_Hasher *uu____0 = hasher;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_80 lvalue = looma_spec_address_secret_address(hasher->position, index, chain);
  return looma_spec_hash_tweak_hash_84(uu____0, &lvalue, sk_seed);
}

/**
 Writes value `digits[i]` of each chain i of key `index`.
*/
/**
A monomorphic instance of looma_spec.wots.chain_values
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_chain_values_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  const Eurydice_arr_48 *digits
)
{
  size_t n = hasher->params.n;
  for (size_t i = (size_t)0U; i < looma_spec_params_chains_5f(hasher->params); i++)
  {
    size_t i0 = i;
    Eurydice_arr_ec secret = looma_spec_wots_chain_secret_84(hasher, sk_seed, index, (uint32_t)i0);
    const looma_spec_hash_Hasher *uu____0 = hasher;
    Eurydice_borrow_slice_u8 uu____1 = array_to_subslice_to_shared_21(&secret, n);
    Eurydice_arr_ec
    value =
      looma_spec_chain_chain_84(uu____0,
        uu____1,
        index,
        (uint32_t)i0,
        0U,
        (uint32_t)digits->data[i0]);
    Eurydice_mut_borrow_slice_u8 uu____2 = out;
    size_t uu____3 = i0 * n;
    looma_spec_wire_put(uu____2, uu____3, array_to_subslice_to_shared_21(&value, n));
  }
}

/**
 The public key of key `index`. Algorithm 6.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_secret
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_secret_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index
)
{
  Eurydice_arr_48 last;
  uint8_t repeat_expression[265U];
  for (size_t i = (size_t)0U; i < (size_t)265U; i++)
  {
    repeat_expression[i] = (uint8_t)(looma_spec_params_w_5f(hasher->params) - 1U);
  }
  memcpy(last.data, repeat_expression, (size_t)265U * sizeof (uint8_t));
  arr_3a ends = { .data = { 0U } };
  looma_spec_wots_chain_values_84(array_to_slice_mut_96(&ends), hasher, sk_seed, index, &last);
  const looma_spec_hash_Hasher *uu____0 = hasher;
  const arr_3a *uu____1 = &ends;
  return
    looma_spec_wots_leaf_from_ends_84(uu____0,
      array_to_subslice_to_shared_213(uu____1, looma_spec_params_wots_bytes_5f(hasher->params)),
      index);
}

/**
 Writes the 2^`height` leaves of a batch.
*/
/**
A monomorphic instance of looma_spec.signer.batch_leaves
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_signer_batch_leaves_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint8_t height
)
{
  size_t n = hasher->params.n;
  for (uint32_t i = 0U; i < 1U << (uint32_t)height; i++)
  {
    uint32_t index = i;
    Eurydice_mut_borrow_slice_u8 uu____0 = out;
    size_t uu____1 = (size_t)index * n;
    /* original Rust expression is not an lvalue in C */
    Eurydice_arr_ec lvalue = looma_spec_wots_leaf_from_secret_84(hasher, sk_seed, index);
    looma_spec_wire_put(uu____0, uu____1, array_to_subslice_to_shared_21(&lvalue, n));
  }
}

/**
 Makes the keys of a batch from `fields`, whose `root` is ignored, and n secret random bytes.
 `leaves` has n bytes for each key, and `out` has `MAX_HEADER_BYTES` for the header.
*/
uint8_t
looma_spec_portable_signing_make_batch(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_mut_borrow_slice_u8 leaves,
  const looma_spec_header_Header *fields,
  Eurydice_borrow_slice_u8 sk_seed
)
{
  core_option_Option_15
  uu____0 = looma_spec_params_from_scheme_df(looma_spec_params_scheme_df(fields->suite));
  uint8_t uu____1;
  if (!(uu____0.tag == core_option_Some))
  {
    return LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
  }
  looma_spec_params_Suite suite = uu____0.f0;
  size_t n = looma_spec_params_params_df(suite).n;
  if (fields->height > LOOMA_SPEC_PARAMS_MAX_HEIGHT)
  {
    uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
  }
  else if (fields->group_id.meta > LOOMA_SPEC_HEADER_MAX_GROUP_ID)
  {
    uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
  }
  else if (sk_seed.meta != n)
  {
    uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
  }
  else
  {
    if (!(out.meta < LOOMA_SPEC_HEADER_MAX_HEADER_BYTES))
    {
      if (!(leaves.meta < n << (uint32_t)fields->height))
      {
        looma_spec_params_Params uu____2 = looma_spec_params_params_df(suite);
        looma_spec_hash_Hasher
        hasher = looma_spec_hash_batch_hasher(uu____2, array_to_slice_shared_01(&fields->pk_seed));
        looma_spec_signer_batch_leaves_84(leaves, &hasher, sk_seed, fields->height);
        Eurydice_arr_ec
        root =
          looma_spec_merkle_root_from_leaves_84(&hasher,
            slice_subslice_to_shared_72((
                KRML_CLITERAL(Eurydice_borrow_slice_u8){ .ptr = leaves.ptr, .meta = leaves.meta }
              ),
              n << (uint32_t)fields->height),
            fields->height);
        /* original Rust expression is not an lvalue in C */
        looma_spec_header_Header
        lvalue =
          {
            .suite = fields->suite, .height = fields->height, .owner_id = fields->owner_id,
            .group_id = fields->group_id, .signer_id = fields->signer_id, .epoch = fields->epoch,
            .valid_from = fields->valid_from, .valid_to = fields->valid_to,
            .pk_seed = fields->pk_seed, .root = root
          };
        length[0U] = looma_spec_header_encode_header(out, &lvalue);
        return LOOMA_SPEC_PORTABLE_OK;
      }
    }
    uu____1 = LOOMA_SPEC_PORTABLE_NO_ROOM;
  }
  return uu____1;
}

/**
 Writes the message for the long-term key to sign. `out` has `MAX_BATCH_MESSAGE_BYTES`.
*/
uint8_t
looma_spec_portable_signing_batch_message(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_borrow_slice_u8 header
)
{
  if (!(header.meta > LOOMA_SPEC_HEADER_MAX_HEADER_BYTES))
  {
    if (!(out.meta < LOOMA_SPEC_HEADER_MAX_BATCH_MESSAGE_BYTES))
    {
      length[0U] = looma_spec_header_batch_message(out, header);
      return LOOMA_SPEC_PORTABLE_OK;
    }
    return LOOMA_SPEC_PORTABLE_NO_ROOM;
  }
  return LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
}

/**
 The header's fields, if the record's other lengths suit them.
*/
core_option_Option_68
looma_spec_portable_signing_fields_of(const looma_spec_record_Record *record)
{
  core_result_Result_96 uu____0 = looma_spec_header_decode_header(record->header);
  core_option_Option_68 uu____1;
  if (!(uu____0.tag == core_result_Ok))
  {
    return (KRML_CLITERAL(core_option_Option_68){ .tag = core_option_None });
  }
  looma_spec_header_Header fields = uu____0.val.case_Ok;
  size_t uu____2 = record->leaves.meta;
  bool fits;
  if (uu____2 == looma_spec_params_params_df(fields.suite).n << (uint32_t)fields.height)
  {
    if (record->sig_lt.meta <= LOOMA_SPEC_PORTABLE_SIGNING_MAX_SIG_LT_BYTES)
    {
      fits = record->chain.meta <= LOOMA_SPEC_PORTABLE_SIGNING_MAX_CHAIN_BYTES;
    }
    else
    {
      fits = false;
    }
  }
  else
  {
    fits = false;
  }
  if (fits)
  {
    uu____1 = (KRML_CLITERAL(core_option_Option_68){ .tag = core_option_Some, .f0 = fields });
  }
  else
  {
    uu____1 = (KRML_CLITERAL(core_option_Option_68){ .tag = core_option_None });
  }
  return uu____1;
}

/**
 Checks that `chain` is one or more certificates, none of them empty.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
core_result_Result_fc looma_spec_record_check_chain_syntax(Eurydice_borrow_slice_u8 chain)
{
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require(!core_slice___T___is_empty(chain, uint8_t, bool),
        looma_spec_refusal_Refusal_EmptyField));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_c9(residual);
  }
  Eurydice_borrow_slice_u8 rest = chain;
  for (size_t i = (size_t)0U; i < chain.meta; i++)
  {
    if (core_slice___T___is_empty(rest, uint8_t, bool))
    {
      break;
    }
    ControlFlow_fb uu____1 = branch_fd_e1(looma_spec_wire_take_vector(rest, (size_t)3U));
    if (!(uu____1.tag == Continue))
    {
      Result_05 residual = uu____1.val.case_Break;
      return from_residual_9d_c9(residual);
    }
    Eurydice_borrow_slice_u8_x2 val = uu____1.val.case_Continue;
    Eurydice_borrow_slice_u8_x2 uu____2 = val;
    Eurydice_borrow_slice_u8 certificate = uu____2.fst;
    Eurydice_borrow_slice_u8 after = uu____2.snd;
    ControlFlow_47
    uu____3 =
      branch_fd_cf(looma_spec_refusal_require(!core_slice___T___is_empty(certificate, uint8_t, bool),
          looma_spec_refusal_Refusal_EmptyField));
    if (!(uu____3.tag == Continue))
    {
      Result_05 residual = uu____3.f0;
      return from_residual_9d_c9(residual);
    }
    rest = after;
  }
  return (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Ok });
}

/**
 Writes a record and returns its length.
*/
size_t
looma_spec_record_encode_record(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_record_Record *record
)
{
  size_t at = looma_spec_wire_put_vector(out, (size_t)0U, (size_t)2U, record->header);
  size_t at0 = looma_spec_wire_put_vector(out, at, (size_t)2U, record->sig_lt);
  size_t at1 = looma_spec_wire_put_vector(out, at0, (size_t)3U, record->leaves);
  return looma_spec_wire_put_vector(out, at1, (size_t)3U, record->chain);
}

/**
 The length of a record's encoding.
*/
size_t looma_spec_record_record_bytes(const looma_spec_record_Record *record)
{
  return
    (size_t)10U + record->header.meta + record->sig_lt.meta + record->leaves.meta +
      record->chain.meta;
}

/**
 Writes the key record that verifiers need for hits: 10 bytes more than its fields.
*/
uint8_t
looma_spec_portable_signing_make_record(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  const looma_spec_record_Record *record
)
{
  /* original Rust expression is not an lvalue in C */
  core_option_Option_68 lvalue = looma_spec_portable_signing_fields_of(record);
  if (!is_none_99_cb(&lvalue))
  {
    if (!core_slice___T___is_empty(record->sig_lt, uint8_t, bool))
    {
      if
      (
        !(looma_spec_portable_status(looma_spec_record_check_chain_syntax(record->chain)) !=
          LOOMA_SPEC_PORTABLE_OK)
      )
      {
        if (!(out.meta < looma_spec_record_record_bytes(record)))
        {
          length[0U] = looma_spec_record_encode_record(out, record);
          return LOOMA_SPEC_PORTABLE_OK;
        }
        return LOOMA_SPEC_PORTABLE_NO_ROOM;
      }
    }
  }
  return LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
}

/**
 The type to send, given whether the signer is in hybrid mode and the peer's hint.
*/
/**
A monomorphic instance of looma_spec.signer.choose_type
with types looma_spec_portable_host_Host
with const generics

*/
looma_spec_signature_SignatureType
looma_spec_signer_choose_type_84(
  bool hybrid,
  core_option_Option_9c hint,
  const Eurydice_arr_b2 *batch_id
)
{
  looma_spec_signature_SignatureType uu____0;
  if (hint.tag == core_option_Some)
  {
    if (hybrid)
    {
      looma_spec_hint_Hint hint0 = hint.f0;
      if (looma_spec_hint_bloom_contains_84(hint0.bloom, hint0.k, batch_id))
      {
        uu____0 = looma_spec_signature_SignatureType_Hit;
      }
      else
      {
        uu____0 = looma_spec_signature_SignatureType_Miss;
      }
      return uu____0;
    }
  }
  return looma_spec_signature_SignatureType_Dual;
}

/**
 The type to send to a peer that sent this filter hint.
*/
uint8_t
looma_spec_portable_signing_choose_type(
  looma_spec_signature_SignatureType *kind,
  Eurydice_borrow_slice_u8 hint,
  const Eurydice_arr_b2 *batch_id
)
{
  core_result_Result_d6 uu____0 = looma_spec_hint_decode_hint(hint);
  if (!(uu____0.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal refusal = uu____0.val.case_Err;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  core_option_Option_9c hint0 = uu____0.val.case_Ok;
  kind[0U] = looma_spec_signer_choose_type_84(true, hint0, batch_id);
  return LOOMA_SPEC_PORTABLE_OK;
}

/**
 Whether `tag` is one of `tags`.
*/
bool looma_spec_tags_has_tag(Eurydice_borrow_slice_u8 tags, Eurydice_borrow_slice_u8 tag)
{
  bool found = false;
  for (size_t i = (size_t)0U; i < tags.meta / LOOMA_SPEC_TAGS_TAG_BYTES; i++)
  {
    size_t i0 = i;
    Eurydice_borrow_slice_u8
    listed =
      slice_subslice_shared_c8(tags,
        (
          KRML_CLITERAL(Range_87){
            .start = i0 * LOOMA_SPEC_TAGS_TAG_BYTES,
            .end = (i0 + (size_t)1U) * LOOMA_SPEC_TAGS_TAG_BYTES
          }
        ));
    found = found || Eurydice_slice_eq_shared(&listed, &tag, uint8_t, bool);
  }
  return found;
}

/**
 The tag of a batch or a chain.
*/
/**
A monomorphic instance of looma_spec.tags.tag
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_array_u8x8
looma_spec_tags_tag_84(
  Eurydice_borrow_slice_u8 salt,
  looma_spec_tags_TagKind kind,
  Eurydice_borrow_slice_u8 id
)
{
  Eurydice_borrow_slice_u8 uu____0 = salt;
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue = { .data = { (uint8_t)(uint32_t)(uint8_t)kind } };
  /* original Rust expression is not an lvalue in C */
  arr_8a lvalue0 = { .data = { uu____0, array_to_slice_shared_79(&lvalue), id } };
  Eurydice_arr_ec hash = looma_spec_portable_host_sha256_16(array_to_slice_shared_8a1(&lvalue0));
  Eurydice_array_u8x8 tag = { .data = { 0U } };
  Eurydice_mut_borrow_slice_u8 uu____1 = array_to_slice_mut_6e(&tag);
  Eurydice_slice_copy(uu____1,
    array_to_subslice_to_shared_21(&hash, LOOMA_SPEC_TAGS_TAG_BYTES),
    uint8_t);
  return tag;
}

/**
This function found in impl {impl core::ops::try_trait::FromResidual<core::result::Result<core::convert::Infallible, E>[{built_in impl core::marker::Sized for core::convert::Infallible}, @TraitClause1]> for core::result::Result<T, F>[@TraitClause0, @TraitClause2]}
*/
/**
A monomorphic instance of core.result.from_residual_9d
with types core_option_Option looma_spec_tags_TagHint, looma_spec_refusal_Refusal, looma_spec_refusal_Refusal
with const generics

*/
static inline core_result_Result_3a from_residual_9d_620(Result_05 residual)
{
  core_intrinsics_assume((ptrdiff_t)residual.tag == (ptrdiff_t)1);
  looma_spec_refusal_Refusal e = residual.val.case_Err;
  return
    (
      KRML_CLITERAL(core_result_Result_3a){
        .tag = core_result_Err,
        .val = { .case_Err = core_convert_from_29_d4(e) }
      }
    );
}

/**
 Whether the hint lists a batch, which then gets a hit, or a chain, which may be sent by reference.

 It spells out the paths of its callees, so that a proof can put stand-ins in their place.
*/
/**
A monomorphic instance of looma_spec.tags.lists
with types looma_spec_portable_host_Host
with const generics

*/
bool
looma_spec_tags_lists_84(
  const looma_spec_tags_TagHint *hint,
  looma_spec_tags_TagKind kind,
  Eurydice_borrow_slice_u8 id
)
{
  Eurydice_borrow_slice_u8 uu____0 = hint->tags;
  /* original Rust expression is not an lvalue in C */
  Eurydice_array_u8x8 lvalue = looma_spec_tags_tag_84(hint->salt, kind, id);
  return looma_spec_tags_has_tag(uu____0, array_to_slice_shared_6e(&lvalue));
}

/**
 The type to send to a peer that sent this hint.
*/
/**
A monomorphic instance of looma_spec.tags.choose_type_by_tags
with types looma_spec_portable_host_Host
with const generics

*/
looma_spec_signature_SignatureType
looma_spec_tags_choose_type_by_tags_84(
  const looma_spec_tags_TagHint *hint,
  const Eurydice_arr_b2 *batch_id
)
{
  if
  (
    !looma_spec_tags_lists_84(hint,
      looma_spec_tags_TagKind_Batch,
      array_to_slice_shared_29(batch_id))
  )
  {
    return looma_spec_signature_SignatureType_Miss;
  }
  return looma_spec_signature_SignatureType_Hit;
}

/**
 Reads a hint. One of an unknown version counts as none, whatever follows the version.
*/
core_result_Result_3a looma_spec_tags_decode_tag_hint(Eurydice_borrow_slice_u8 bytes)
{
  ControlFlow_8b uu____0 = branch_fd_a1(looma_spec_wire_take_uint(bytes, (size_t)1U));
  core_result_Result_3a uu____1;
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_620(residual);
  }
  tuple_d6 val = uu____0.val.case_Continue;
  tuple_d6 uu____2 = val;
  uint64_t version = uu____2.fst;
  Eurydice_borrow_slice_u8 rest0 = uu____2.snd;
  if (version != (uint32_t)LOOMA_SPEC_TAGS_TAG_HINT_VERSION)
  {
    uu____1 =
      (
        KRML_CLITERAL(core_result_Result_3a){
          .tag = core_result_Ok,
          .val = { .case_Ok = { .tag = core_option_None } }
        }
      );
  }
  else
  {
    ControlFlow_fb uu____3 = branch_fd_e1(looma_spec_wire_take(rest0, LOOMA_SPEC_TAGS_SALT_BYTES));
    if (uu____3.tag == Continue)
    {
      Eurydice_borrow_slice_u8_x2 val0 = uu____3.val.case_Continue;
      Eurydice_borrow_slice_u8_x2 uu____4 = val0;
      Eurydice_borrow_slice_u8 salt = uu____4.fst;
      Eurydice_borrow_slice_u8 rest1 = uu____4.snd;
      ControlFlow_fb uu____5 = branch_fd_e1(looma_spec_wire_take_vector(rest1, (size_t)1U));
      if (uu____5.tag == Continue)
      {
        Eurydice_borrow_slice_u8_x2 val1 = uu____5.val.case_Continue;
        Eurydice_borrow_slice_u8_x2 uu____6 = val1;
        Eurydice_borrow_slice_u8 prefixes = uu____6.fst;
        Eurydice_borrow_slice_u8 rest2 = uu____6.snd;
        ControlFlow_fb uu____7 = branch_fd_e1(looma_spec_wire_take_vector(rest2, (size_t)2U));
        if (uu____7.tag == Continue)
        {
          Eurydice_borrow_slice_u8_x2 val2 = uu____7.val.case_Continue;
          Eurydice_borrow_slice_u8_x2 uu____8 = val2;
          Eurydice_borrow_slice_u8 tags = uu____8.fst;
          Eurydice_borrow_slice_u8 rest = uu____8.snd;
          ControlFlow_47
          uu____9 =
            branch_fd_cf(looma_spec_refusal_require((prefixes.meta &
                  (LOOMA_SPEC_TAGS_PREFIX_BYTES - (size_t)1U))
                == (size_t)0U,
                looma_spec_refusal_Refusal_ListLength));
          if (uu____9.tag == Continue)
          {
            ControlFlow_47
            uu____10 =
              branch_fd_cf(looma_spec_refusal_require(prefixes.meta <=
                    LOOMA_SPEC_TAGS_MAX_PREFIXES * LOOMA_SPEC_TAGS_PREFIX_BYTES,
                  looma_spec_refusal_Refusal_ListLength));
            if (uu____10.tag == Continue)
            {
              ControlFlow_47
              uu____11 =
                branch_fd_cf(looma_spec_refusal_require((tags.meta &
                      (LOOMA_SPEC_TAGS_TAG_BYTES - (size_t)1U))
                    == (size_t)0U,
                    looma_spec_refusal_Refusal_ListLength));
              if (uu____11.tag == Continue)
              {
                ControlFlow_47
                uu____12 =
                  branch_fd_cf(looma_spec_refusal_require(tags.meta <=
                        LOOMA_SPEC_TAGS_MAX_TAGS * LOOMA_SPEC_TAGS_TAG_BYTES,
                      looma_spec_refusal_Refusal_ListLength));
                if (uu____12.tag == Continue)
                {
                  ControlFlow_47
                  uu____13 =
                    branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest,
                          uint8_t,
                          bool),
                        looma_spec_refusal_Refusal_TrailingBytes));
                  if (uu____13.tag == Continue)
                  {
                    return
                      (
                        KRML_CLITERAL(core_result_Result_3a){
                          .tag = core_result_Ok,
                          .val = {
                            .case_Ok = {
                              .tag = core_option_Some,
                              .f0 = { .salt = salt, .prefixes = prefixes, .tags = tags }
                            }
                          }
                        }
                      );
                  }
                  else
                  {
                    Result_05 residual = uu____13.f0;
                    uu____1 = from_residual_9d_620(residual);
                  }
                }
                else
                {
                  Result_05 residual = uu____12.f0;
                  uu____1 = from_residual_9d_620(residual);
                }
              }
              else
              {
                Result_05 residual = uu____11.f0;
                uu____1 = from_residual_9d_620(residual);
              }
            }
            else
            {
              Result_05 residual = uu____10.f0;
              uu____1 = from_residual_9d_620(residual);
            }
          }
          else
          {
            Result_05 residual = uu____9.f0;
            uu____1 = from_residual_9d_620(residual);
          }
        }
        else
        {
          Result_05 residual = uu____7.val.case_Break;
          uu____1 = from_residual_9d_620(residual);
        }
      }
      else
      {
        Result_05 residual = uu____5.val.case_Break;
        uu____1 = from_residual_9d_620(residual);
      }
    }
    else
    {
      Result_05 residual = uu____3.val.case_Break;
      uu____1 = from_residual_9d_620(residual);
    }
  }
  return uu____1;
}

/**
 The type to send to a peer that sent this tag hint.
*/
uint8_t
looma_spec_portable_signing_choose_type_by_tags(
  looma_spec_signature_SignatureType *kind,
  Eurydice_borrow_slice_u8 hint,
  const Eurydice_arr_b2 *batch_id
)
{
  core_result_Result_3a uu____0 = looma_spec_tags_decode_tag_hint(hint);
  if (uu____0.tag == core_result_Ok)
  {
    if (uu____0.val.case_Ok.tag == core_option_None)
    {
      kind[0U] = looma_spec_signature_SignatureType_Dual;
      return LOOMA_SPEC_PORTABLE_OK;
    }
    else
    {
      looma_spec_tags_TagHint hint0 = uu____0.val.case_Ok.f0;
      kind[0U] = looma_spec_tags_choose_type_by_tags_84(&hint0, batch_id);
      return LOOMA_SPEC_PORTABLE_OK;
    }
  }
  else
  {
    looma_spec_refusal_Refusal refusal = uu____0.val.case_Err;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  KRML_HOST_EPRINTF("KaRaMeL abort at %s:%d\n%s\n", __FILE__, __LINE__, "panic!");
  KRML_HOST_EXIT(255U);
}

/**
 Writes the signature of key `index` on `digest`. Algorithm 7.
*/
/**
A monomorphic instance of looma_spec.wots.wots_sign
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_wots_sign_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  Eurydice_borrow_slice_u8 digest
)
{
  Eurydice_mut_borrow_slice_u8 uu____0 = out;
  const looma_spec_hash_Hasher *uu____1 = hasher;
  Eurydice_borrow_slice_u8 uu____2 = sk_seed;
  uint32_t uu____3 = index;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_48 lvalue = looma_spec_digits_digits(hasher->params, digest);
  looma_spec_wots_chain_values_84(uu____0, uu____1, uu____2, uu____3, &lvalue);
}

/**
This function found in impl {impl core::cmp::PartialEq<looma_spec::signature::SignatureType> for looma_spec::signature::SignatureType}
*/
inline bool
looma_spec_signature_eq_9f(
  const looma_spec_signature_SignatureType *self,
  const looma_spec_signature_SignatureType *other
)
{
  uint8_t __self_discr = (uint8_t)self[0U];
  uint8_t __arg1_discr = (uint8_t)other[0U];
  return __self_discr == __arg1_discr;
}

/**
 Writes a signature and returns its length.
*/
size_t
looma_spec_signature_encode_signature(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signature_Signature *signature
)
{
  Eurydice_mut_borrow_slice_u8 uu____0 = out;
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue0 = { .data = { (uint8_t)(uint32_t)(uint8_t)signature->kind } };
  size_t at = looma_spec_wire_put(uu____0, (size_t)0U, array_to_slice_shared_79(&lvalue0));
  size_t
  at0 =
    looma_spec_wire_put_vector(out,
      at,
      (size_t)1U,
      array_to_slice_shared_01(&signature->owner_id));
  Eurydice_mut_borrow_slice_u8 uu____1 = out;
  size_t uu____2 = at0;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_fc lvalue1 = looma_spec_signature_pk_id(&signature->batch_id, signature->index);
  size_t
  at1 =
    looma_spec_wire_put_vector(uu____1,
      uu____2,
      (size_t)1U,
      array_to_slice_shared_8f(&lvalue1));
  size_t at2 = looma_spec_wire_put_vector(out, at1, (size_t)1U, signature->nonce);
  size_t at3 = looma_spec_wire_put_vector(out, at2, (size_t)2U, signature->wots_sig);
  /* original Rust expression is not an lvalue in C */
  looma_spec_signature_SignatureType lvalue = looma_spec_signature_SignatureType_Hit;
  if (!looma_spec_signature_eq_9f(&signature->kind, &lvalue))
  {
    size_t at4 = looma_spec_wire_put_vector(out, at3, (size_t)2U, signature->header);
    size_t at5 = looma_spec_wire_put_vector(out, at4, (size_t)2U, signature->auth_path);
    return looma_spec_wire_put_vector(out, at5, (size_t)2U, signature->sig_lt);
  }
  return at3;
}

/**
 Writes the signature of key `index` on `message` and returns its length. The nonce is n fresh
 random bytes.
*/
/**
A monomorphic instance of looma_spec.signer.sign
with types looma_spec_portable_host_Host
with const generics

*/
size_t
looma_spec_signer_sign_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signer_Batch *batch,
  uint32_t index,
  Eurydice_borrow_slice_u8 nonce,
  looma_spec_signature_SignatureType kind,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
)
{
  looma_spec_params_Params params = looma_spec_params_params_df(batch->fields.suite);
  uint8_t height = batch->fields.height;
  looma_spec_hash_Hasher
  hasher = looma_spec_hash_batch_hasher(params, array_to_slice_shared_01(&batch->fields.pk_seed));
  looma_spec_signature_SignatureType uu____0 = kind;
  Eurydice_arr_ec uu____1 = batch->fields.owner_id;
  Eurydice_arr_b2 uu____2 = looma_spec_header_batch_id_84(batch->header);
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_bb lvalue0 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
  const Eurydice_arr_bb *uu____3 = &lvalue0;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_bb lvalue1 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
  const Eurydice_arr_bb *uu____4 = &lvalue1;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_bb lvalue2 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
  const Eurydice_arr_bb *uu____5 = &lvalue2;
  Eurydice_arr_bb uu____6 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
  looma_spec_signature_Signature
  signature =
    {
      .kind = uu____0, .owner_id = uu____1, .batch_id = uu____2, .index = index, .nonce = nonce,
      .wots_sig = Eurydice_array_to_slice_shared_08(&uu____6),
      .header = Eurydice_array_to_slice_shared_08(uu____5),
      .auth_path = Eurydice_array_to_slice_shared_08(uu____4),
      .sig_lt = Eurydice_array_to_slice_shared_08(uu____3)
    };
  Eurydice_arr_ec digest = looma_spec_digest_digest_84(params.n, &signature, purpose, message);
  arr_3a wots_sig = { .data = { 0U } };
  Eurydice_mut_borrow_slice_u8 uu____7 = array_to_slice_mut_96(&wots_sig);
  const looma_spec_hash_Hasher *uu____8 = &hasher;
  Eurydice_borrow_slice_u8 uu____9 = batch->sk_seed;
  uint32_t uu____10 = index;
  looma_spec_wots_wots_sign_84(uu____7,
    uu____8,
    uu____9,
    uu____10,
    array_to_subslice_to_shared_21(&digest, params.n));
  const arr_3a *uu____11 = &wots_sig;
  /* original Rust expression is not an lvalue in C */
  looma_spec_signature_SignatureType lvalue = looma_spec_signature_SignatureType_Hit;
  const looma_spec_signature_SignatureType *uu____12 = &lvalue;
  signature.wots_sig =
    array_to_subslice_to_shared_213(uu____11,
      looma_spec_params_wots_bytes_5f(params));
  arr_b20 path = { .data = { 0U } };
  if
  (
    looma_spec_signature__impl_core__cmp__PartialEq_looma_spec__signature__SignatureType__for_looma_spec__signature__SignatureType__ne(&kind,
      uu____12)
  )
  {
    looma_spec_merkle_auth_path_84(array_to_slice_mut_a9(&path),
      &hasher,
      batch->leaves,
      index,
      height);
    signature.header = batch->header;
    signature.auth_path =
      array_to_subslice_to_shared_215(&path,
        (size_t)(uint32_t)height * params.n);
    signature.sig_lt = batch->sig_lt;
  }
  return looma_spec_signature_encode_signature(out, &signature);
}

/**
 Takes the next unused key of a batch, of which `used` are gone. Two signatures from one key
 allow a forgery, so every index that [`sign`] gets must come from here.
*/
core_option_Option_7e looma_spec_signer_claim(uint32_t *used, uint8_t height)
{
  uint32_t index = used[0U];
  if (!(index >= 1U << (uint32_t)height))
  {
    used[0U] = index + 1U;
    return (KRML_CLITERAL(core_option_Option_7e){ .tag = core_option_Some, .f0 = index });
  }
  return (KRML_CLITERAL(core_option_Option_7e){ .tag = core_option_None });
}

/**
 Signs with the batch's next key. `nonce` is n fresh random bytes. `length` gets the signature's,
 also if there is no room for it.
*/
uint8_t
looma_spec_portable_signing_sign(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  looma_spec_portable_signing_Signer *signer,
  Eurydice_borrow_slice_u8 nonce,
  looma_spec_signature_SignatureType kind,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
)
{
  Eurydice_borrow_slice_u8 header = signer->record.header;
  Eurydice_borrow_slice_u8 sig_lt = signer->record.sig_lt;
  Eurydice_borrow_slice_u8 leaves = signer->record.leaves;
  core_option_Option_68 uu____0 = looma_spec_portable_signing_fields_of(&signer->record);
  uint8_t uu____1;
  if (uu____0.tag == core_option_Some)
  {
    looma_spec_header_Header fields = uu____0.f0;
    looma_spec_params_Params params = looma_spec_params_params_df(fields.suite);
    bool is_known;
    if ((uint8_t)(uint32_t)(uint8_t)kind <= (uint8_t)((2U + 0U) & 0xFFU))
    {
      is_known = (uint8_t)(uint32_t)(uint8_t)purpose <= 1U;
    }
    else
    {
      is_known = false;
    }
    if (is_known)
    {
      if (nonce.meta != params.n)
      {
        uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
      }
      else if (signer->sk_seed.meta != params.n)
      {
        uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
      }
      else
      {
        size_t uu____2 = (size_t)58U + params.n;
        size_t uu____3 = looma_spec_params_wots_bytes_5f(params);
        /* original Rust expression is not an lvalue in C */
        looma_spec_signature_SignatureType lvalue = looma_spec_signature_SignatureType_Hit;
        const looma_spec_signature_SignatureType *uu____4 = &lvalue;
        length[0U] = uu____2 + uu____3;
        if
        (
          looma_spec_signature__impl_core__cmp__PartialEq_looma_spec__signature__SignatureType__for_looma_spec__signature__SignatureType__ne(&kind,
            uu____4)
        )
        {
          length[0U] +=
            (size_t)6U + header.meta + (size_t)(uint32_t)fields.height * params.n + sig_lt.meta;
        }
        if (out.meta < length[0U])
        {
          uu____1 = LOOMA_SPEC_PORTABLE_NO_ROOM;
        }
        else
        {
          core_option_Option_7e uu____5 = looma_spec_signer_claim(&signer->used, fields.height);
          if (uu____5.tag == core_option_Some)
          {
            uint32_t index = uu____5.f0;
            looma_spec_signer_Batch
            batch =
              {
                .fields = fields, .header = header, .sig_lt = sig_lt, .sk_seed = signer->sk_seed,
                .leaves = leaves
              };
            length[0U] =
              looma_spec_signer_sign_84(out,
                &batch,
                index,
                nonce,
                kind,
                purpose,
                message);
            return LOOMA_SPEC_PORTABLE_OK;
          }
          else
          {
            uu____1 = LOOMA_SPEC_PORTABLE_USED_UP;
          }
        }
      }
    }
    else
    {
      uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
    }
  }
  else
  {
    uu____1 = LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
  }
  return uu____1;
}

/**
 Reads a record and the header in it.
*/
core_result_Result_9d looma_spec_record_decode_record(Eurydice_borrow_slice_u8 bytes)
{
  ControlFlow_fb uu____0 = branch_fd_e1(looma_spec_wire_take_vector(bytes, (size_t)2U));
  core_result_Result_9d uu____1;
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.val.case_Break;
    return from_residual_9d_d9(residual);
  }
  Eurydice_borrow_slice_u8_x2 val = uu____0.val.case_Continue;
  Eurydice_borrow_slice_u8_x2 uu____2 = val;
  Eurydice_borrow_slice_u8 header = uu____2.fst;
  Eurydice_borrow_slice_u8 rest0 = uu____2.snd;
  ControlFlow_fb uu____3 = branch_fd_e1(looma_spec_wire_take_vector(rest0, (size_t)2U));
  if (uu____3.tag == Continue)
  {
    Eurydice_borrow_slice_u8_x2 val0 = uu____3.val.case_Continue;
    Eurydice_borrow_slice_u8_x2 uu____4 = val0;
    Eurydice_borrow_slice_u8 sig_lt = uu____4.fst;
    Eurydice_borrow_slice_u8 rest1 = uu____4.snd;
    ControlFlow_fb uu____5 = branch_fd_e1(looma_spec_wire_take_vector(rest1, (size_t)3U));
    if (uu____5.tag == Continue)
    {
      Eurydice_borrow_slice_u8_x2 val1 = uu____5.val.case_Continue;
      Eurydice_borrow_slice_u8_x2 uu____6 = val1;
      Eurydice_borrow_slice_u8 leaves = uu____6.fst;
      Eurydice_borrow_slice_u8 rest2 = uu____6.snd;
      ControlFlow_fb uu____7 = branch_fd_e1(looma_spec_wire_take_vector(rest2, (size_t)3U));
      if (uu____7.tag == Continue)
      {
        Eurydice_borrow_slice_u8_x2 val2 = uu____7.val.case_Continue;
        Eurydice_borrow_slice_u8_x2 uu____8 = val2;
        Eurydice_borrow_slice_u8 chain = uu____8.fst;
        Eurydice_borrow_slice_u8 rest = uu____8.snd;
        ControlFlow_47
        uu____9 =
          branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest, uint8_t, bool),
              looma_spec_refusal_Refusal_TrailingBytes));
        if (uu____9.tag == Continue)
        {
          ControlFlow_70 uu____10 = branch_fd_d8(looma_spec_header_decode_header(header));
          if (uu____10.tag == Continue)
          {
            looma_spec_header_Header val3 = uu____10.val.case_Continue;
            looma_spec_header_Header fields = val3;
            ControlFlow_47
            uu____11 =
              branch_fd_cf(looma_spec_refusal_require(!core_slice___T___is_empty(sig_lt,
                    uint8_t,
                    bool),
                  looma_spec_refusal_Refusal_EmptyField));
            if (uu____11.tag == Continue)
            {
              size_t uu____12 = leaves.meta;
              ControlFlow_47
              uu____13 =
                branch_fd_cf(looma_spec_refusal_require(uu____12 ==
                      looma_spec_params_params_df(fields.suite).n << (uint32_t)fields.height,
                    looma_spec_refusal_Refusal_LeavesLength));
              if (uu____13.tag == Continue)
              {
                ControlFlow_47 uu____14 = branch_fd_cf(looma_spec_record_check_chain_syntax(chain));
                if (uu____14.tag == Continue)
                {
                  return
                    (
                      KRML_CLITERAL(core_result_Result_9d){
                        .tag = core_result_Ok,
                        .val = {
                          .case_Ok = {
                            .fst = {
                              .header = header,
                              .sig_lt = sig_lt,
                              .leaves = leaves,
                              .chain = chain
                            },
                            .snd = fields
                          }
                        }
                      }
                    );
                }
                else
                {
                  Result_05 residual = uu____14.f0;
                  uu____1 = from_residual_9d_d9(residual);
                }
              }
              else
              {
                Result_05 residual = uu____13.f0;
                uu____1 = from_residual_9d_d9(residual);
              }
            }
            else
            {
              Result_05 residual = uu____11.f0;
              uu____1 = from_residual_9d_d9(residual);
            }
          }
          else
          {
            Result_05 residual = uu____10.val.case_Break;
            uu____1 = from_residual_9d_d9(residual);
          }
        }
        else
        {
          Result_05 residual = uu____9.f0;
          uu____1 = from_residual_9d_d9(residual);
        }
      }
      else
      {
        Result_05 residual = uu____7.val.case_Break;
        uu____1 = from_residual_9d_d9(residual);
      }
    }
    else
    {
      Result_05 residual = uu____5.val.case_Break;
      uu____1 = from_residual_9d_d9(residual);
    }
  }
  else
  {
    Result_05 residual = uu____3.val.case_Break;
    uu____1 = from_residual_9d_d9(residual);
  }
  return uu____1;
}

/**
 Finds the certificates in a key record, each after its 3-byte length and the owner's first.
*/
uint8_t
looma_spec_portable_verifying_record_chain(
  Eurydice_borrow_slice_u8 *chain,
  Eurydice_borrow_slice_u8 bytes
)
{
  core_result_Result_9d uu____0 = looma_spec_record_decode_record(bytes);
  if (!(uu____0.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal refusal = uu____0.val.case_Err;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  looma_spec_record_Record record = uu____0.val.case_Ok.fst;
  chain[0U] = record.chain;
  return LOOMA_SPEC_PORTABLE_OK;
}

/**
 Decides whether a decoded record may be stored. `certified_key` is the first certificate's
 SubjectPublicKeyInfo if the chain validates at `now`. A batch that is not valid yet passes,
 because a successor is published ahead of its use.
*/
/**
A monomorphic instance of looma_spec.record.check_record
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_record_check_record_84(
  const looma_spec_record_Record *record,
  const looma_spec_header_Header *header,
  core_option_Option_3c certified_key,
  uint64_t now,
  uint64_t max_lifetime
)
{
  ControlFlow_55
  uu____0 = branch_fd_54(ok_or_99_54(certified_key, looma_spec_refusal_Refusal_ChainInvalid));
  core_result_Result_fc uu____1;
  if (uu____0.tag == Continue)
  {
    Eurydice_borrow_slice_u8 val = uu____0.val.case_Continue;
    Eurydice_borrow_slice_u8 public_key = val;
    const Eurydice_arr_ec *uu____2 = &header->owner_id;
    /* original Rust expression is not an lvalue in C */
    Eurydice_arr_ec lvalue = looma_spec_header_owner_id_84(public_key);
    ControlFlow_47
    uu____3 =
      branch_fd_cf(looma_spec_refusal_require(Eurydice_array_eq((size_t)32U,
            uu____2,
            &lvalue,
            uint8_t),
          looma_spec_refusal_Refusal_HeaderOwner));
    if (uu____3.tag == Continue)
    {
      ControlFlow_47 uu____4 = branch_fd_cf(looma_spec_header_check_lifetime(header, max_lifetime));
      if (uu____4.tag == Continue)
      {
        ControlFlow_47
        uu____5 =
          branch_fd_cf(looma_spec_refusal_require(now < header->valid_to,
              looma_spec_refusal_Refusal_Expired));
        if (uu____5.tag == Continue)
        {
          ControlFlow_47
          uu____6 =
            branch_fd_cf(looma_spec_header_check_sig_lt_84(public_key,
                record->header,
                record->sig_lt));
          if (uu____6.tag == Continue)
          {
            looma_spec_params_Params uu____7 = looma_spec_params_params_df(header->suite);
            looma_spec_hash_Hasher
            hasher =
              looma_spec_hash_batch_hasher(uu____7,
                array_to_slice_shared_01(&header->pk_seed));
            Eurydice_arr_ec
            root = looma_spec_merkle_root_from_leaves_84(&hasher, record->leaves, header->height);
            return
              looma_spec_refusal_require(Eurydice_array_eq((size_t)32U,
                  &root,
                  &header->root,
                  uint8_t),
                looma_spec_refusal_Refusal_LeavesMismatch);
          }
          else
          {
            Result_05 residual = uu____6.f0;
            uu____1 = from_residual_9d_c9(residual);
          }
        }
        else
        {
          Result_05 residual = uu____5.f0;
          uu____1 = from_residual_9d_c9(residual);
        }
      }
      else
      {
        Result_05 residual = uu____4.f0;
        uu____1 = from_residual_9d_c9(residual);
      }
    }
    else
    {
      Result_05 residual = uu____3.f0;
      uu____1 = from_residual_9d_c9(residual);
    }
  }
  else
  {
    Result_05 residual = uu____0.val.case_Break;
    uu____1 = from_residual_9d_c9(residual);
  }
  return uu____1;
}

/**
 Checks a key record whose chain the caller has validated at `now`. `certified_key` is the first
 certificate's SubjectPublicKeyInfo.
*/
uint8_t
looma_spec_portable_verifying_open_record(
  looma_spec_portable_verifying_Cached *cached,
  Eurydice_borrow_slice_u8 bytes,
  Eurydice_borrow_slice_u8 certified_key,
  uint64_t now,
  uint64_t max_lifetime
)
{
  core_result_Result_9d uu____0 = looma_spec_record_decode_record(bytes);
  if (!(uu____0.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal refusal = uu____0.val.case_Err;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  tuple_fb both = uu____0.val.case_Ok;
  tuple_fb uu____1 = both;
  looma_spec_record_Record record = uu____1.fst;
  looma_spec_header_Header fields = uu____1.snd;
  uint8_t
  verdict =
    looma_spec_portable_status(looma_spec_record_check_record_84(&record,
        &fields,
        (KRML_CLITERAL(core_option_Option_3c){ .tag = core_option_Some, .f0 = certified_key }),
        now,
        max_lifetime));
  if (verdict == LOOMA_SPEC_PORTABLE_OK)
  {
    Eurydice_arr_b2 batch_id = looma_spec_header_batch_id_84(record.header);
    cached[0U] =
      (
        KRML_CLITERAL(looma_spec_portable_verifying_Cached){
          .owner_id = fields.owner_id,
          .batch_id = batch_id,
          .valid_to = fields.valid_to,
          .record = record
        }
      );
  }
  return verdict;
}

/**
 Writes a client's filter hint of up to 282 batches, in at most 1,029 bytes.
*/
uint8_t
looma_spec_portable_verifying_make_hint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_dst_ref_shared_98 listed
)
{
  if
  (
    !(listed.meta > (size_t)8U * LOOMA_SPEC_HINT_MAX_BLOOM_BYTES / LOOMA_SPEC_HINT_BITS_PER_BATCH)
  )
  {
    arr_1b bloom = { .data = { 0U } };
    size_t len = looma_spec_hint_bloom_bytes(listed.meta);
    for (size_t i = (size_t)0U; i < listed.meta; i++)
    {
      size_t i0 = i;
      Eurydice_mut_borrow_slice_u8 uu____0 = array_to_subslice_to_mut_210(&bloom, len);
      looma_spec_hint_bloom_insert_84(uu____0, LOOMA_SPEC_HINT_PROBES, &listed.ptr[i0].batch_id);
    }
    Eurydice_borrow_slice_u8 uu____1 = array_to_subslice_to_shared_210(&bloom, (size_t)0U);
    looma_spec_hint_Hint
    hint =
      {
        .owner_id_s = uu____1,
        .bloom = array_to_subslice_to_shared_210(&bloom, len),
        .k = LOOMA_SPEC_HINT_PROBES
      };
    if (!(out.meta < looma_spec_hint_hint_bytes(&hint)))
    {
      length[0U] = looma_spec_hint_encode_hint(out, &hint);
      return LOOMA_SPEC_PORTABLE_OK;
    }
    return LOOMA_SPEC_PORTABLE_NO_ROOM;
  }
  return LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
}

/**
 Writes a hint and returns its length.
*/
size_t
looma_spec_tags_encode_tag_hint(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_tags_TagHint *hint
)
{
  /* original Rust expression is not an lvalue in C */
  arr_82 lvalue = { .data = { LOOMA_SPEC_TAGS_TAG_HINT_VERSION } };
  size_t at = looma_spec_wire_put(out, (size_t)0U, array_to_slice_shared_79(&lvalue));
  size_t at0 = looma_spec_wire_put(out, at, hint->salt);
  size_t at1 = looma_spec_wire_put_vector(out, at0, (size_t)1U, hint->prefixes);
  return looma_spec_wire_put_vector(out, at1, (size_t)2U, hint->tags);
}

/**
 The length of a hint's encoding.
*/
size_t looma_spec_tags_tag_hint_bytes(const looma_spec_tags_TagHint *hint)
{
  return (size_t)4U + LOOMA_SPEC_TAGS_SALT_BYTES + hint->prefixes.meta + hint->tags.meta;
}

/**
 Writes a tag hint of up to 128 batches, in at most 1,036 bytes. `salt` is 8 fresh random bytes.
*/
uint8_t
looma_spec_portable_verifying_make_tag_hint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_dst_ref_shared_98 listed,
  Eurydice_borrow_slice_u8 salt
)
{
  if (!(listed.meta > LOOMA_SPEC_TAGS_MAX_TAGS))
  {
    if (!(salt.meta != LOOMA_SPEC_TAGS_SALT_BYTES))
    {
      arr_1b tags = { .data = { 0U } };
      for (size_t i = (size_t)0U; i < listed.meta; i++)
      {
        size_t i0 = i;
        Eurydice_mut_borrow_slice_u8 uu____0 = array_to_slice_mut_68(&tags);
        size_t uu____1 = i0 * LOOMA_SPEC_TAGS_TAG_BYTES;
        /* original Rust expression is not an lvalue in C */
        Eurydice_array_u8x8
        lvalue =
          looma_spec_tags_tag_84(salt,
            looma_spec_tags_TagKind_Batch,
            array_to_slice_shared_29(&listed.ptr[i0].batch_id));
        looma_spec_wire_put(uu____0, uu____1, array_to_slice_shared_6e(&lvalue));
      }
      Eurydice_borrow_slice_u8 uu____2 = salt;
      Eurydice_borrow_slice_u8 uu____3 = array_to_subslice_to_shared_210(&tags, (size_t)0U);
      looma_spec_tags_TagHint
      hint =
        {
          .salt = uu____2,
          .prefixes = uu____3,
          .tags = array_to_subslice_to_shared_210(&tags, listed.meta * LOOMA_SPEC_TAGS_TAG_BYTES)
        };
      if (!(out.meta < looma_spec_tags_tag_hint_bytes(&hint)))
      {
        length[0U] = looma_spec_tags_encode_tag_hint(out, &hint);
        return LOOMA_SPEC_PORTABLE_OK;
      }
      return LOOMA_SPEC_PORTABLE_NO_ROOM;
    }
  }
  return LOOMA_SPEC_PORTABLE_BAD_ARGUMENT;
}

/**
 Step 5 for a dual signature or a miss. The cache changes its cost and never its result: only the
 very bytes that were verified before are not verified again.
*/
/**
A monomorphic instance of looma_spec.verifier.check_path
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_verifier_check_path_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  looma_spec_params_Suite suite,
  const looma_spec_header_Header *header,
  const looma_spec_signature_Signature *signature,
  const Eurydice_arr_ec *leaf
)
{
  size_t n = looma_spec_params_params_df(suite).n;
  looma_spec_params_Params uu____0 = looma_spec_params_params_df(suite);
  looma_spec_hash_Hasher
  hasher = looma_spec_hash_batch_hasher(uu____0, array_to_slice_shared_01(&header->pk_seed));
  const looma_spec_hash_Hasher *uu____1 = &hasher;
  Eurydice_borrow_slice_u8 uu____2 = array_to_subslice_to_shared_21(leaf, n);
  Eurydice_arr_ec
  root =
    looma_spec_merkle_root_from_path_84(uu____1,
      uu____2,
      signature->index,
      signature->auth_path,
      header->height);
  ControlFlow_47
  uu____3 =
    branch_fd_cf(looma_spec_refusal_require(Eurydice_array_eq((size_t)32U,
          &root,
          &header->root,
          uint8_t),
        looma_spec_refusal_Refusal_RootMismatch));
  core_result_Result_fc uu____4;
  if (uu____3.tag == Continue)
  {
    if (Eurydice_slice_eq_shared(&view->header, &signature->header, uint8_t, bool))
    {
      /* original Rust expression is not an lvalue in C */
      core_option_Option_3c lvalue = { .tag = core_option_Some, .f0 = signature->sig_lt };
      if (!eq_7f_1b(&view->sig_lt, &lvalue))
      {
        return
          looma_spec_header_check_sig_lt_84(context->public_key,
            signature->header,
            signature->sig_lt);
      }
      uu____4 = (KRML_CLITERAL(core_result_Result_fc){ .tag = core_result_Ok });
    }
    else
    {
      return
        looma_spec_header_check_sig_lt_84(context->public_key,
          signature->header,
          signature->sig_lt);
    }
  }
  else
  {
    Result_05 residual = uu____3.f0;
    uu____4 = from_residual_9d_c9(residual);
  }
  return uu____4;
}

/**
 Step 5 for a hit.
*/
core_result_Result_fc
looma_spec_verifier_check_hit(
  looma_spec_params_Suite suite,
  const Eurydice_arr_ec *leaf,
  uint32_t index,
  Eurydice_borrow_slice_u8 leaves
)
{
  size_t n = looma_spec_params_params_df(suite).n;
  Eurydice_borrow_slice_u8 uu____0 = array_to_subslice_to_shared_21(leaf, n);
  return
    looma_spec_refusal_require(core_slice_cmp__impl_core__cmp__PartialEq__U___for__T___eq(core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__eq,
        core_cmp_impls__impl_core__cmp__PartialEq_u8__for_u8__ne,
        uu____0,
        looma_spec_params_nth(leaves, n, (size_t)index),
        uint8_t,
        uint8_t,
        bool),
      looma_spec_refusal_Refusal_LeafMismatch);
}

/**
 Writes the last value of each chain, given value `digits[i]` of each chain i.
*/
/**
A monomorphic instance of looma_spec.wots.chain_ends
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_chain_ends_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 values,
  uint32_t index,
  const Eurydice_arr_48 *digits
)
{
  size_t n = hasher->params.n;
  for (size_t i = (size_t)0U; i < looma_spec_params_chains_5f(hasher->params); i++)
  {
    size_t i0 = i;
    uint32_t start = (uint32_t)digits->data[i0];
    uint32_t steps = looma_spec_params_w_5f(hasher->params) - 1U - start;
    Eurydice_arr_ec
    end =
      looma_spec_chain_chain_84(hasher,
        looma_spec_params_nth(values, n, i0),
        index,
        (uint32_t)i0,
        start,
        steps);
    Eurydice_mut_borrow_slice_u8 uu____0 = out;
    size_t uu____1 = i0 * n;
    looma_spec_wire_put(uu____0, uu____1, array_to_subslice_to_shared_21(&end, n));
  }
}

/**
 The public key under which `wots_sig` is a signature on `digest`. Algorithm 8.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_signature
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_signature_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 wots_sig,
  uint32_t index,
  Eurydice_borrow_slice_u8 digest
)
{
  arr_3a ends = { .data = { 0U } };
  Eurydice_mut_borrow_slice_u8 uu____0 = array_to_slice_mut_96(&ends);
  const looma_spec_hash_Hasher *uu____1 = hasher;
  Eurydice_borrow_slice_u8 uu____2 = wots_sig;
  uint32_t uu____3 = index;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_48 lvalue = looma_spec_digits_digits(hasher->params, digest);
  looma_spec_wots_chain_ends_84(uu____0, uu____1, uu____2, uu____3, &lvalue);
  const looma_spec_hash_Hasher *uu____4 = hasher;
  const arr_3a *uu____5 = &ends;
  return
    looma_spec_wots_leaf_from_ends_84(uu____4,
      array_to_subslice_to_shared_213(uu____5, looma_spec_params_wots_bytes_5f(hasher->params)),
      index);
}

/**
 The leaf that a signature stands for if it is a signature on `message`.
*/
/**
A monomorphic instance of looma_spec.verifier.recompute_leaf
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_verifier_recompute_leaf_84(
  looma_spec_params_Suite suite,
  const looma_spec_header_Header *header,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
)
{
  looma_spec_params_Params params = looma_spec_params_params_df(suite);
  Eurydice_arr_ec digest = looma_spec_digest_digest_84(params.n, signature, purpose, message);
  looma_spec_hash_Hasher
  hasher = looma_spec_hash_batch_hasher(params, array_to_slice_shared_01(&header->pk_seed));
  const looma_spec_hash_Hasher *uu____0 = &hasher;
  Eurydice_borrow_slice_u8 uu____1 = signature->wots_sig;
  uint32_t uu____2 = signature->index;
  return
    looma_spec_wots_leaf_from_signature_84(uu____0,
      uu____1,
      uu____2,
      array_to_subslice_to_shared_21(&digest, params.n));
}

/**
 Step 4, once the header is known.
*/
core_result_Result_fc
looma_spec_verifier_check_usable(
  const looma_spec_verifier_Context *context,
  const looma_spec_header_Header *header,
  bool quota_allows
)
{
  ControlFlow_47
  uu____0 = branch_fd_cf(looma_spec_header_check_lifetime(header, context->max_lifetime));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_c9(residual);
  }
  ControlFlow_47
  uu____1 =
    branch_fd_cf(looma_spec_refusal_require(header->valid_from <= context->now,
        looma_spec_refusal_Refusal_NotYetValid));
  if (!(uu____1.tag == Continue))
  {
    Result_05 residual = uu____1.f0;
    return from_residual_9d_c9(residual);
  }
  ControlFlow_47
  uu____2 =
    branch_fd_cf(looma_spec_refusal_require(context->now < header->valid_to,
        looma_spec_refusal_Refusal_Expired));
  if (!(uu____2.tag == Continue))
  {
    Result_05 residual = uu____2.f0;
    return from_residual_9d_c9(residual);
  }
  return looma_spec_refusal_require(quota_allows, looma_spec_refusal_Refusal_OverQuota);
}

/**
 Step 3, for the header that came with the signature or from the cache.
*/
/**
A monomorphic instance of looma_spec.verifier.check_binding
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_verifier_check_binding_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_signature_Signature *signature,
  const looma_spec_header_Header *header,
  Eurydice_borrow_slice_u8 encoded
)
{
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require(Eurydice_array_eq((size_t)32U,
          &header->owner_id,
          &context->owner_id,
          uint8_t),
        looma_spec_refusal_Refusal_HeaderOwner));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_c9(residual);
  }
  const Eurydice_arr_b2 *uu____1 = &signature->batch_id;
  /* original Rust expression is not an lvalue in C */
  Eurydice_arr_b2 lvalue = looma_spec_header_batch_id_84(encoded);
  ControlFlow_47
  uu____2 =
    branch_fd_cf(looma_spec_refusal_require(Eurydice_array_eq((size_t)16U,
          uu____1,
          &lvalue,
          uint8_t),
        looma_spec_refusal_Refusal_BatchId));
  if (!(uu____2.tag == Continue))
  {
    Result_05 residual = uu____2.f0;
    return from_residual_9d_c9(residual);
  }
  ControlFlow_47
  uu____3 =
    branch_fd_cf(looma_spec_refusal_require(looma_spec_params_scheme_df(header->suite) ==
          context->scheme,
        looma_spec_refusal_Refusal_SuiteMismatch));
  if (!(uu____3.tag == Continue))
  {
    Result_05 residual = uu____3.f0;
    return from_residual_9d_c9(residual);
  }
  return
    looma_spec_refusal_require(signature->index < 1U << (uint32_t)header->height,
      looma_spec_refusal_Refusal_IndexOutsideBatch);
}

/**
 Steps 3 to 5. Returns the header that the signature was accepted under.
*/
/**
A monomorphic instance of looma_spec.verifier.verify_decoded
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_96
looma_spec_verifier_verify_decoded_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  looma_spec_params_Suite suite,
  Eurydice_borrow_slice_u8 message,
  const looma_spec_signature_Signature *signature
)
{
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require(Eurydice_array_eq((size_t)32U,
          &signature->owner_id,
          &context->owner_id,
          uint8_t),
        looma_spec_refusal_Refusal_SignatureOwner));
  core_result_Result_96 uu____1;
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_58(residual);
  }
  /* original Rust expression is not an lvalue in C */
  looma_spec_signature_SignatureType lvalue = looma_spec_signature_SignatureType_Hit;
  bool is_hit = looma_spec_signature_eq_9f(&signature->kind, &lvalue);
  if (is_hit)
  {
    ControlFlow_47
    uu____2 =
      branch_fd_cf(looma_spec_refusal_require(is_some_99_6d(&view->leaves),
          looma_spec_refusal_Refusal_LeavesNotCached));
    if (!(uu____2.tag == Continue))
    {
      Result_05 residual = uu____2.f0;
      return from_residual_9d_58(residual);
    }
  }
  Eurydice_borrow_slice_u8 encoded;
  if (is_hit)
  {
    encoded = view->header;
  }
  else
  {
    encoded = signature->header;
  }
  ControlFlow_70 uu____3 = branch_fd_d8(looma_spec_header_decode_header(encoded));
  if (uu____3.tag == Continue)
  {
    looma_spec_header_Header val = uu____3.val.case_Continue;
    looma_spec_header_Header header = val;
    ControlFlow_47
    uu____4 =
      branch_fd_cf(looma_spec_verifier_check_binding_84(context, signature, &header, encoded));
    if (uu____4.tag == Continue)
    {
      ControlFlow_47
      uu____5 = branch_fd_cf(looma_spec_verifier_check_usable(context, &header, view->quota_allows));
      if (uu____5.tag == Continue)
      {
        Eurydice_arr_ec
        leaf =
          looma_spec_verifier_recompute_leaf_84(suite,
            &header,
            signature,
            context->purpose,
            message);
        if (is_hit)
        {
          Eurydice_arr_bb uu____6 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
          looma_spec_params_Suite uu____7 = suite;
          const Eurydice_arr_ec *uu____8 = &leaf;
          uint32_t uu____9 = signature->index;
          ControlFlow_47
          uu____10 =
            branch_fd_cf(looma_spec_verifier_check_hit(uu____7,
                uu____8,
                uu____9,
                unwrap_or_99_6d(view->leaves, Eurydice_array_to_slice_shared_08(&uu____6))));
          if (uu____10.tag == Continue)
          {
            return
              (
                KRML_CLITERAL(core_result_Result_96){
                  .tag = core_result_Ok,
                  .val = { .case_Ok = header }
                }
              );
          }
          else
          {
            Result_05 residual = uu____10.f0;
            uu____1 = from_residual_9d_58(residual);
          }
        }
        else
        {
          ControlFlow_47
          uu____11 =
            branch_fd_cf(looma_spec_verifier_check_path_84(context,
                view,
                suite,
                &header,
                signature,
                &leaf));
          if (uu____11.tag == Continue)
          {
            return
              (
                KRML_CLITERAL(core_result_Result_96){
                  .tag = core_result_Ok,
                  .val = { .case_Ok = header }
                }
              );
          }
          else
          {
            Result_05 residual = uu____11.f0;
            uu____1 = from_residual_9d_58(residual);
          }
        }
      }
      else
      {
        Result_05 residual = uu____5.f0;
        uu____1 = from_residual_9d_58(residual);
      }
    }
    else
    {
      Result_05 residual = uu____4.f0;
      uu____1 = from_residual_9d_58(residual);
    }
  }
  else
  {
    Result_05 residual = uu____3.val.case_Break;
    uu____1 = from_residual_9d_58(residual);
  }
  return uu____1;
}

/**
 Step 1: the suite of a scheme that was offered.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
core_result_Result_ef
looma_spec_verifier_check_scheme(Eurydice_dst_ref_shared_10 offered, uint16_t scheme)
{
  ControlFlow_47
  uu____0 =
    branch_fd_cf(looma_spec_refusal_require(looma_spec_decide_lists_scheme(offered, scheme),
        looma_spec_refusal_Refusal_SchemeNotOffered));
  if (!(uu____0.tag == Continue))
  {
    Result_05 residual = uu____0.f0;
    return from_residual_9d_48(residual);
  }
  return
    ok_or_99_73(looma_spec_params_from_scheme_df(scheme),
      looma_spec_refusal_Refusal_SchemeNotOffered);
}

Eurydice_arr_bb
looma_spec_verifier_NO_CACHE_local_0 =
  Eurydice_empty_array((void *)0U,
    uint8_t,
    Eurydice_arr_bb);

/**
 The type with this code.
*/
/**
This function found in impl {looma_spec::signature::SignatureType}
*/
core_option_Option_81 looma_spec_signature_from_code_2c(uint8_t code)
{
  switch ((uint32_t)code)
  {
    case 0U:
      {
        break;
      }
    case 1U:
      {
        return
          (
            KRML_CLITERAL(core_option_Option_81){
              .tag = core_option_Some,
              .f0 = looma_spec_signature_SignatureType_Hit
            }
          );
      }
    case 2U:
      {
        return
          (
            KRML_CLITERAL(core_option_Option_81){
              .tag = core_option_Some,
              .f0 = looma_spec_signature_SignatureType_Miss
            }
          );
      }
    default:
      {
        return (KRML_CLITERAL(core_option_Option_81){ .tag = core_option_None });
      }
  }
  return
    (
      KRML_CLITERAL(core_option_Option_81){
        .tag = core_option_Some,
        .f0 = looma_spec_signature_SignatureType_Dual
      }
    );
}

/**
 Reads a signature of the negotiated suite. This is the verifier's step 2.
*/
core_result_Result_c3
looma_spec_signature_decode_signature(
  looma_spec_params_Suite suite,
  Eurydice_borrow_slice_u8 bytes
)
{
  looma_spec_params_Params params = looma_spec_params_params_df(suite);
  ControlFlow_8b uu____0 = branch_fd_a1(looma_spec_wire_take_uint(bytes, (size_t)1U));
  core_result_Result_c3 uu____1;
  if (uu____0.tag == Continue)
  {
    tuple_d6 val0 = uu____0.val.case_Continue;
    tuple_d6 uu____2 = val0;
    uint64_t code = uu____2.fst;
    Eurydice_borrow_slice_u8 rest0 = uu____2.snd;
    ControlFlow_34
    uu____3 =
      branch_fd_49(ok_or_99_49(looma_spec_signature_from_code_2c((uint8_t)code),
          looma_spec_refusal_Refusal_UnknownType));
    if (uu____3.tag == Continue)
    {
      looma_spec_signature_SignatureType val1 = uu____3.val.case_Continue;
      looma_spec_signature_SignatureType kind = val1;
      ControlFlow_fb uu____4 = branch_fd_e1(looma_spec_wire_take_vector(rest0, (size_t)1U));
      if (uu____4.tag == Continue)
      {
        Eurydice_borrow_slice_u8_x2 val2 = uu____4.val.case_Continue;
        Eurydice_borrow_slice_u8_x2 uu____5 = val2;
        Eurydice_borrow_slice_u8 owner_id = uu____5.fst;
        Eurydice_borrow_slice_u8 rest1 = uu____5.snd;
        ControlFlow_47
        uu____6 =
          branch_fd_cf(looma_spec_refusal_require(owner_id.meta == (size_t)32U,
              looma_spec_refusal_Refusal_OwnerIdLength));
        if (uu____6.tag == Continue)
        {
          ControlFlow_fb uu____7 = branch_fd_e1(looma_spec_wire_take_vector(rest1, (size_t)1U));
          if (uu____7.tag == Continue)
          {
            Eurydice_borrow_slice_u8_x2 val3 = uu____7.val.case_Continue;
            Eurydice_borrow_slice_u8_x2 uu____8 = val3;
            Eurydice_borrow_slice_u8 pk_id = uu____8.fst;
            Eurydice_borrow_slice_u8 rest2 = uu____8.snd;
            ControlFlow_47
            uu____9 =
              branch_fd_cf(looma_spec_refusal_require(pk_id.meta == (size_t)20U,
                  looma_spec_refusal_Refusal_PkIdLength));
            if (uu____9.tag == Continue)
            {
              ControlFlow_fb
              uu____10 = branch_fd_e1(looma_spec_wire_take_vector(rest2, (size_t)1U));
              if (uu____10.tag == Continue)
              {
                Eurydice_borrow_slice_u8_x2 val4 = uu____10.val.case_Continue;
                Eurydice_borrow_slice_u8_x2 uu____11 = val4;
                Eurydice_borrow_slice_u8 nonce = uu____11.fst;
                Eurydice_borrow_slice_u8 rest3 = uu____11.snd;
                ControlFlow_47
                uu____12 =
                  branch_fd_cf(looma_spec_refusal_require(nonce.meta == params.n,
                      looma_spec_refusal_Refusal_NonceLength));
                if (uu____12.tag == Continue)
                {
                  ControlFlow_fb
                  uu____13 = branch_fd_e1(looma_spec_wire_take_vector(rest3, (size_t)2U));
                  if (uu____13.tag == Continue)
                  {
                    Eurydice_borrow_slice_u8_x2 val5 = uu____13.val.case_Continue;
                    Eurydice_borrow_slice_u8_x2 uu____14 = val5;
                    Eurydice_borrow_slice_u8 wots_sig = uu____14.fst;
                    Eurydice_borrow_slice_u8 rest4 = uu____14.snd;
                    size_t uu____15 = wots_sig.meta;
                    ControlFlow_47
                    uu____16 =
                      branch_fd_cf(looma_spec_refusal_require(uu____15 ==
                            looma_spec_params_wots_bytes_5f(params),
                          looma_spec_refusal_Refusal_WotsLength));
                    if (uu____16.tag == Continue)
                    {
                      ControlFlow_58 uu____17 = branch_fd_de(looma_spec_wire_take_array_18(pk_id));
                      if (uu____17.tag == Continue)
                      {
                        tuple_d8 val6 = uu____17.val.case_Continue;
                        tuple_d8 uu____18 = val6;
                        Eurydice_arr_b2 batch_id = uu____18.fst;
                        Eurydice_borrow_slice_u8 index = uu____18.snd;
                        looma_spec_signature_SignatureType uu____19 = kind;
                        ControlFlow_d2
                        uu____20 = branch_fd_c7(looma_spec_wire_take_array_ce(owner_id));
                        if (uu____20.tag == Continue)
                        {
                          tuple_6c val7 = uu____20.val.case_Continue;
                          Eurydice_arr_ec uu____21 = val7.fst;
                          Eurydice_arr_b2 uu____22 = batch_id;
                          ControlFlow_8b
                          uu____23 = branch_fd_a1(looma_spec_wire_take_uint(index, (size_t)4U));
                          if (uu____23.tag == Continue)
                          {
                            /* original Rust expression is not an lvalue in C */
                            looma_spec_signature_SignatureType
                            lvalue0 = looma_spec_signature_SignatureType_Hit;
                            const looma_spec_signature_SignatureType *uu____24 = &lvalue0;
                            /* original Rust expression is not an lvalue in C */
                            Eurydice_arr_bb
                            lvalue1 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
                            const Eurydice_arr_bb *uu____25 = &lvalue1;
                            /* original Rust expression is not an lvalue in C */
                            Eurydice_arr_bb
                            lvalue2 = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
                            const Eurydice_arr_bb *uu____26 = &lvalue2;
                            /* original Rust expression is not an lvalue in C */
                            Eurydice_arr_bb
                            lvalue = Eurydice_empty_array((void *)0U, uint8_t, Eurydice_arr_bb);
                            const Eurydice_arr_bb *uu____27 = &lvalue;
                            tuple_d6 val = uu____23.val.case_Continue;
                            looma_spec_signature_Signature
                            hit =
                              {
                                .kind = uu____19, .owner_id = uu____21, .batch_id = uu____22,
                                .index = (uint32_t)val.fst, .nonce = nonce, .wots_sig = wots_sig,
                                .header = Eurydice_array_to_slice_shared_08(uu____27),
                                .auth_path = Eurydice_array_to_slice_shared_08(uu____26),
                                .sig_lt = Eurydice_array_to_slice_shared_08(uu____25)
                              };
                            if (looma_spec_signature_eq_9f(&kind, uu____24))
                            {
                              ControlFlow_47
                              uu____28 =
                                branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest4,
                                      uint8_t,
                                      bool),
                                    looma_spec_refusal_Refusal_TrailingBytes));
                              if (uu____28.tag == Continue)
                              {
                                uu____1 =
                                  (
                                    KRML_CLITERAL(core_result_Result_c3){
                                      .tag = core_result_Ok,
                                      .val = { .case_Ok = hit }
                                    }
                                  );
                              }
                              else
                              {
                                Result_05 residual = uu____28.f0;
                                uu____1 = from_residual_9d_0a(residual);
                              }
                            }
                            else
                            {
                              ControlFlow_fb
                              uu____29 =
                                branch_fd_e1(looma_spec_wire_take_vector(rest4, (size_t)2U));
                              if (uu____29.tag == Continue)
                              {
                                Eurydice_borrow_slice_u8_x2 val8 = uu____29.val.case_Continue;
                                Eurydice_borrow_slice_u8_x2 uu____30 = val8;
                                Eurydice_borrow_slice_u8 header = uu____30.fst;
                                Eurydice_borrow_slice_u8 rest5 = uu____30.snd;
                                ControlFlow_70
                                uu____31 = branch_fd_d8(looma_spec_header_decode_header(header));
                                if (uu____31.tag == Continue)
                                {
                                  looma_spec_header_Header val9 = uu____31.val.case_Continue;
                                  uint8_t height = val9.height;
                                  ControlFlow_fb
                                  uu____32 =
                                    branch_fd_e1(looma_spec_wire_take_vector(rest5, (size_t)2U));
                                  if (uu____32.tag == Continue)
                                  {
                                    Eurydice_borrow_slice_u8_x2 val10 = uu____32.val.case_Continue;
                                    Eurydice_borrow_slice_u8_x2 uu____33 = val10;
                                    Eurydice_borrow_slice_u8 auth_path = uu____33.fst;
                                    Eurydice_borrow_slice_u8 rest6 = uu____33.snd;
                                    ControlFlow_47
                                    uu____34 =
                                      branch_fd_cf(looma_spec_refusal_require(auth_path.meta ==
                                            (size_t)(uint32_t)height * params.n,
                                          looma_spec_refusal_Refusal_PathLength));
                                    if (uu____34.tag == Continue)
                                    {
                                      ControlFlow_fb
                                      uu____35 =
                                        branch_fd_e1(looma_spec_wire_take_vector(rest6, (size_t)2U));
                                      if (uu____35.tag == Continue)
                                      {
                                        Eurydice_borrow_slice_u8_x2
                                        val11 = uu____35.val.case_Continue;
                                        Eurydice_borrow_slice_u8_x2 uu____36 = val11;
                                        Eurydice_borrow_slice_u8 sig_lt = uu____36.fst;
                                        Eurydice_borrow_slice_u8 rest = uu____36.snd;
                                        ControlFlow_47
                                        uu____37 =
                                          branch_fd_cf(looma_spec_refusal_require(core_slice___T___is_empty(rest,
                                                uint8_t,
                                                bool),
                                              looma_spec_refusal_Refusal_TrailingBytes));
                                        if (uu____37.tag == Continue)
                                        {
                                          return
                                            (
                                              KRML_CLITERAL(core_result_Result_c3){
                                                .tag = core_result_Ok,
                                                .val = {
                                                  .case_Ok = {
                                                    .kind = hit.kind, .owner_id = hit.owner_id,
                                                    .batch_id = hit.batch_id, .index = hit.index,
                                                    .nonce = hit.nonce, .wots_sig = hit.wots_sig,
                                                    .header = header, .auth_path = auth_path,
                                                    .sig_lt = sig_lt
                                                  }
                                                }
                                              }
                                            );
                                        }
                                        else
                                        {
                                          Result_05 residual = uu____37.f0;
                                          uu____1 = from_residual_9d_0a(residual);
                                        }
                                      }
                                      else
                                      {
                                        Result_05 residual = uu____35.val.case_Break;
                                        uu____1 = from_residual_9d_0a(residual);
                                      }
                                    }
                                    else
                                    {
                                      Result_05 residual = uu____34.f0;
                                      uu____1 = from_residual_9d_0a(residual);
                                    }
                                  }
                                  else
                                  {
                                    Result_05 residual = uu____32.val.case_Break;
                                    uu____1 = from_residual_9d_0a(residual);
                                  }
                                }
                                else
                                {
                                  Result_05 residual = uu____31.val.case_Break;
                                  uu____1 = from_residual_9d_0a(residual);
                                }
                              }
                              else
                              {
                                Result_05 residual = uu____29.val.case_Break;
                                uu____1 = from_residual_9d_0a(residual);
                              }
                            }
                          }
                          else
                          {
                            Result_05 residual = uu____23.val.case_Break;
                            uu____1 = from_residual_9d_0a(residual);
                          }
                        }
                        else
                        {
                          Result_05 residual = uu____20.val.case_Break;
                          uu____1 = from_residual_9d_0a(residual);
                        }
                      }
                      else
                      {
                        Result_05 residual = uu____17.val.case_Break;
                        uu____1 = from_residual_9d_0a(residual);
                      }
                    }
                    else
                    {
                      Result_05 residual = uu____16.f0;
                      uu____1 = from_residual_9d_0a(residual);
                    }
                  }
                  else
                  {
                    Result_05 residual = uu____13.val.case_Break;
                    uu____1 = from_residual_9d_0a(residual);
                  }
                }
                else
                {
                  Result_05 residual = uu____12.f0;
                  uu____1 = from_residual_9d_0a(residual);
                }
              }
              else
              {
                Result_05 residual = uu____10.val.case_Break;
                uu____1 = from_residual_9d_0a(residual);
              }
            }
            else
            {
              Result_05 residual = uu____9.f0;
              uu____1 = from_residual_9d_0a(residual);
            }
          }
          else
          {
            Result_05 residual = uu____7.val.case_Break;
            uu____1 = from_residual_9d_0a(residual);
          }
        }
        else
        {
          Result_05 residual = uu____6.f0;
          uu____1 = from_residual_9d_0a(residual);
        }
      }
      else
      {
        Result_05 residual = uu____4.val.case_Break;
        uu____1 = from_residual_9d_0a(residual);
      }
    }
    else
    {
      Result_05 residual = uu____3.val.case_Break;
      uu____1 = from_residual_9d_0a(residual);
    }
  }
  else
  {
    Result_05 residual = uu____0.val.case_Break;
    uu____1 = from_residual_9d_0a(residual);
  }
  return uu____1;
}

core_result_Result_fc
looma_spec_portable_verifying_six_steps(
  const looma_spec_verifier_Context *context,
  Eurydice_dst_ref_shared_98 cache,
  Eurydice_dst_ref_mut_8e table,
  size_t quota,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 bytes
)
{
  ControlFlow_dc
  uu____0 = branch_fd_73(looma_spec_verifier_check_scheme(context->offered, context->scheme));
  core_result_Result_fc uu____1;
  if (uu____0.tag == Continue)
  {
    looma_spec_params_Suite val = uu____0.val.case_Continue;
    looma_spec_params_Suite suite = val;
    ControlFlow_0a uu____2 = branch_fd_75(looma_spec_signature_decode_signature(suite, bytes));
    if (uu____2.tag == Continue)
    {
      looma_spec_signature_Signature val0 = uu____2.val.case_Continue;
      looma_spec_signature_Signature signature = val0;
      looma_spec_verifier_CacheView uu____3 = LOOMA_SPEC_VERIFIER_NO_CACHE;
      looma_spec_verifier_CacheView
      view =
        {
          .header = uu____3.header,
          .leaves = uu____3.leaves,
          .sig_lt = uu____3.sig_lt,
          .quota_allows = looma_spec_marks_quota_allows((
              KRML_CLITERAL(Eurydice_dst_ref_shared_8e){ .ptr = table.ptr, .meta = table.meta }
            ),
            quota,
            &context->owner_id,
            &signature.batch_id,
            context->now)
        };
      for (size_t i = (size_t)0U; i < cache.meta; i++)
      {
        size_t i0 = i;
        if (Eurydice_array_eq((size_t)32U, &cache.ptr[i0].owner_id, &context->owner_id, uint8_t))
        {
          if (Eurydice_array_eq((size_t)16U, &cache.ptr[i0].batch_id, &signature.batch_id, uint8_t))
          {
            view.header = cache.ptr[i0].record.header;
            view.leaves =
              (
                KRML_CLITERAL(core_option_Option_3c){
                  .tag = core_option_Some,
                  .f0 = cache.ptr[i0].record.leaves
                }
              );
            view.sig_lt =
              (
                KRML_CLITERAL(core_option_Option_3c){
                  .tag = core_option_Some,
                  .f0 = cache.ptr[i0].record.sig_lt
                }
              );
          }
        }
      }
      ControlFlow_70
      uu____4 =
        branch_fd_d8(looma_spec_verifier_verify_decoded_84(context,
            &view,
            suite,
            message,
            &signature));
      if (uu____4.tag == Continue)
      {
        looma_spec_header_Header val1 = uu____4.val.case_Continue;
        looma_spec_header_Header header = val1;
        looma_spec_marks_expire(table, context->now);
        return looma_spec_marks_accept_once(table, &signature, header.valid_to);
      }
      else
      {
        Result_05 residual = uu____4.val.case_Break;
        uu____1 = from_residual_9d_c9(residual);
      }
    }
    else
    {
      Result_05 residual = uu____2.val.case_Break;
      uu____1 = from_residual_9d_c9(residual);
    }
  }
  else
  {
    Result_05 residual = uu____0.val.case_Break;
    uu____1 = from_residual_9d_c9(residual);
  }
  return uu____1;
}

/**
 All six steps. `table` starts as zeros, and needs a row for each unexpired batch that signs, of
 which an owner may have `quota`. `now` must not run backwards from one call to the next.
*/
uint8_t
looma_spec_portable_verifying_verify(
  const looma_spec_verifier_Context *context,
  Eurydice_dst_ref_shared_98 cache,
  Eurydice_dst_ref_mut_8e table,
  size_t quota,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
)
{
  return
    looma_spec_portable_status(looma_spec_portable_verifying_six_steps(context,
        cache,
        table,
        quota,
        message,
        signature));
}

/**
 Steps 1 to 5. With [`NO_CACHE`] this is the whole of a stateless verifier.
*/
/**
A monomorphic instance of looma_spec.verifier.verify
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_c3
looma_spec_verifier_verify_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 bytes
)
{
  ControlFlow_dc
  uu____0 = branch_fd_73(looma_spec_verifier_check_scheme(context->offered, context->scheme));
  core_result_Result_c3 uu____1;
  if (uu____0.tag == Continue)
  {
    looma_spec_params_Suite val = uu____0.val.case_Continue;
    looma_spec_params_Suite suite = val;
    ControlFlow_0a uu____2 = branch_fd_75(looma_spec_signature_decode_signature(suite, bytes));
    if (uu____2.tag == Continue)
    {
      looma_spec_signature_Signature val0 = uu____2.val.case_Continue;
      looma_spec_signature_Signature signature = val0;
      ControlFlow_70
      uu____3 =
        branch_fd_d8(looma_spec_verifier_verify_decoded_84(context,
            view,
            suite,
            message,
            &signature));
      if (uu____3.tag == Continue)
      {
        return
          (
            KRML_CLITERAL(core_result_Result_c3){
              .tag = core_result_Ok,
              .val = { .case_Ok = signature }
            }
          );
      }
      else
      {
        Result_05 residual = uu____3.val.case_Break;
        uu____1 = from_residual_9d_0a(residual);
      }
    }
    else
    {
      Result_05 residual = uu____2.val.case_Break;
      uu____1 = from_residual_9d_0a(residual);
    }
  }
  else
  {
    Result_05 residual = uu____0.val.case_Break;
    uu____1 = from_residual_9d_0a(residual);
  }
  return uu____1;
}

/**
 Steps 1 to 5, with no cache: it refuses a hit, and accepts a key that has signed before.
*/
uint8_t
looma_spec_portable_verifying_verify_stateless(
  const looma_spec_verifier_Context *context,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
)
{
  core_result_Result_c3
  uu____0 =
    looma_spec_verifier_verify_84(context,
      &LOOMA_SPEC_VERIFIER_NO_CACHE,
      message,
      signature);
  if (!(uu____0.tag == core_result_Ok))
  {
    looma_spec_refusal_Refusal refusal = uu____0.val.case_Err;
    return (uint8_t)(uint32_t)(uint8_t)refusal;
  }
  return LOOMA_SPEC_PORTABLE_OK;
}

/**
 Which of the chains that our hint listed is meant. `listed` holds their ids.
*/
core_result_Result_2d
looma_spec_reference_resolve_reference(
  Eurydice_borrow_slice_u8 listed,
  Eurydice_borrow_slice_u8 reference
)
{
  for (size_t i = (size_t)0U; i < listed.meta / LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES; i++)
  {
    size_t i0 = i;
    /* original Rust expression is not an lvalue in C */
    Eurydice_borrow_slice_u8
    lvalue =
      slice_subslice_shared_c8(listed,
        (
          KRML_CLITERAL(Range_87){
            .start = i0 * LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES,
            .end = (i0 + (size_t)1U) * LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES
          }
        ));
    if (Eurydice_slice_eq_shared(&lvalue, &reference, uint8_t, bool))
    {
      return
        (KRML_CLITERAL(core_result_Result_2d){ .tag = core_result_Ok, .val = { .case_Ok = i0 } });
    }
  }
  return
    (
      KRML_CLITERAL(core_result_Result_2d){
        .tag = core_result_Err,
        .val = { .case_Err = looma_spec_refusal_Refusal_UnknownReference }
      }
    );
}


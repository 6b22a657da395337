//===- Gcc.cpp - How GCC's preprocessor differs ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Parse/Gcc.h"
#include "clang/Basic/Builtins.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringSwitch.h"

namespace cmem {
namespace {

struct NamesSince {
  unsigned Major;
  /// Separated by spaces, as in each list of this file.
  StringRef Names;
};

struct GccMacro {
  StringRef Name, Value;
  /// The first version of GCC and of C++ with that value.
  unsigned Major, Standard;
};

} // namespace

constexpr StringRef MacrosOfClangAlone =
    "__clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ "
    "__clang_version__ __clang_literal_encoding__ "
    "__clang_wide_literal_encoding__ __llvm__ __LITTLE_ENDIAN__ "
    "__BITINT_MAXWIDTH__ __BOOL_WIDTH__ __LLONG_WIDTH__ __POINTER_WIDTH__ "
    "__UINTMAX_WIDTH__ __UINTPTR_WIDTH__ __WINT_UNSIGNED__ __FLOAT128__ "
    "__GNUC_GNU_INLINE__ __NO_MATH_ERRNO__ __NO_MATH_INLINES "
    "__STDC_EMBED_EMPTY__ __STDC_EMBED_FOUND__ __STDC_EMBED_NOT_FOUND__ "
    "__cpp_constexpr_in_decltype __cpp_deleted_function "
    "__cpp_impl_destroying_delete __cpp_modules "
    "__cpp_named_character_escapes __cpp_pack_indexing "
    "__cpp_placeholder_variables __cpp_static_call_operator "
    "__cpp_trivial_relocatability __cpp_variadic_friend __has_builtin "
    "__has_feature __has_extension __has_warning __has_declspec_attribute "
    "__has_constexpr_builtin __is_identifier __building_module "
    "__is_target_arch __is_target_vendor __is_target_os "
    "__is_target_environment __is_target_variant_os "
    "__is_target_variant_environment";

/// A later row overrides an earlier one.
constexpr GccMacro GccMacros[] = {
    {"__ATOMIC_HLE_ACQUIRE", "65536", 0, 0},
    {"__ATOMIC_HLE_RELEASE", "131072", 0, 0},
    {"__BIGGEST_ALIGNMENT__", "16", 0, 0},
    {"__FLOAT_WORD_ORDER__", "__ORDER_LITTLE_ENDIAN__", 0, 0},
    {"__GCC_IEC_559", "2", 0, 0},
    {"__GCC_IEC_559_COMPLEX", "2", 0, 0},
    {"__GNUC_STDC_INLINE__", "1", 0, 0},
    {"__HAVE_SPECULATION_SAFE_VALUE", "1", 0, 0},
    {"__LONG_LONG_WIDTH__", "64", 0, 0},
    {"__SCHAR_WIDTH__", "8", 0, 0},
    {"__SIZEOF_FLOAT80__", "16", 0, 0},
    {"__SIZEOF_LONG_DOUBLE__", "16", 0, 0},
    {"__WINT_MIN__", "0U", 0, 0},
    {"__cpp_hex_float", "201603L", 0, 0},
    {"__cpp_template_template_args", "", 0, 0},
    {"__cpp_runtime_arrays", "198712L", 0, 0},
    {"__cpp_rvalue_reference", "200610L", 0, 0},
    {"__cpp_threadsafe_static_init", "200806L", 0, 0},
    {"__cpp_static_assert", "200410L", 0, 0},
    {"__cpp_static_assert", "201411L", 0, 17},
    {"__cpp_unicode_characters", "201411L", 0, 17},
    {"__cpp_structured_bindings", "201606L", 0, 17},
    {"__cpp_template_template_args", "201611L", 0, 17},
    {"__cpp_deduction_guides", "201907L", 10, 20},
    {"__cpp_impl_destroying_delete", "201806L", 0, 20},
    {"__cpp_constexpr_in_decltype", "201711L", 10, 20},
    {"__cpp_nontype_template_parameter_class", "201806L", 0, 20},
    {"__cpp_nontype_template_args", "201911L", 11, 20},
    {"__cpp_char8_t", "201811L", 0, 20},
    {"__cpp_char8_t", "202207L", 13, 20},
    {"__cpp_concepts", "201907L", 10, 20},
    {"__cpp_concepts", "202002L", 12, 20},
    {"__cpp_consteval", "201811L", 11, 20},
    {"__cpp_consteval", "202211L", 14, 20},
    {"__cpp_constexpr", "201907L", 10, 20},
    {"__cpp_constexpr", "202002L", 12, 20},
    {"__STDC_EMBED_NOT_FOUND__", "0", 15, 0},
    {"__STDC_EMBED_FOUND__", "1", 15, 0},
    {"__STDC_EMBED_EMPTY__", "2", 15, 0},
    {"__GXX_CONSTEXPR_ASM__", "1", 15, 0},
    {"math_errhandling", "3", 0, 0},
};

constexpr NamesSince GccAttributes[] = {
    {0, "abi_tag alias aligned alloc_align alloc_size always_inline "
        "artificial assume_aligned callee_pop_aggregate_return cdecl cleanup "
        "cold common const constructor copy deprecated designated_init "
        "destructor error fallthrough fastcall fentry_name fentry_section "
        "flatten force_align_arg_pointer format format_arg function_return "
        "gcc_struct gnu_inline hot ifunc indirect_branch indirect_return "
        "init_priority interrupt leaf likely malloc may_alias maybe_unused "
        "mode ms_abi ms_hook_prologue ms_struct naked "
        "no_address_safety_analysis no_caller_saved_registers no_icf "
        "no_instrument_function no_profile_instrument_function no_sanitize "
        "no_sanitize_address no_sanitize_thread no_sanitize_undefined "
        "no_split_stack no_stack_limit no_unique_address nocf_check noclone "
        "nocommon nodiscard noinline noipa nonnull nonstring noplt noreturn "
        "nothrow optimize packed patchable_function_entry pure regparm "
        "returns_nonnull returns_twice scalar_storage_order section sentinel "
        "simd sseregparm stack_protect stdcall sysv_abi target target_clones "
        "thiscall tls_model transaction_callable transaction_may_cancel_outer "
        "transaction_pure transaction_safe_dynamic transaction_unsafe "
        "transaction_wrap transparent_union unlikely unused used vector_size "
        "visibility volatile warn_if_not_aligned warn_unused "
        "warn_unused_result warning weak weakref"},
    {10, "access"},
    {11, "NSObject no_stack_protector objc_nullability objc_root_class retain "
         "signed_bool_precision zero_call_used_regs"},
    {12, "no_sanitize_coverage nodirect_extern_access tainted_args unavailable "
         "uninitialized vector_mask"},
    {13, "assume fd_arg fd_arg_read fd_arg_write strict_flex_array"},
    {14, "expected_throw hardbool no_callee_saved_registers no_dangling "
         "null_terminated_string_arg strub target_version"},
    {15, "counted_by flag_enum musttail nonnull_if_nonzero reproducible "
         "unsequenced"},
};

/// Those that Clang lacks or takes for keywords, or that GCC got late.
constexpr NamesSince GccBuiltins[] = {
    {10, "__builtin_FILE __builtin_FUNCTION __builtin_LINE "
         "__builtin_convertvector __builtin_offsetof __builtin_source_location "
         "__is_abstract __is_aggregate __is_assignable __is_base_of __is_class "
         "__is_constructible __is_empty __is_enum __is_final __is_literal_type "
         "__is_pod __is_polymorphic __is_same __is_same_as "
         "__is_standard_layout __is_trivial __is_trivially_assignable "
         "__is_trivially_constructible __is_trivially_copyable __is_union "
         "__underlying_type __has_nothrow_assign __has_nothrow_constructor "
         "__has_nothrow_copy __has_trivial_assign __has_trivial_constructor "
         "__has_trivial_copy __has_trivial_destructor "
         "__has_unique_object_representations __has_virtual_destructor "
         "__builtin_has_attribute __builtin_shuffle "
         "__builtin_speculation_safe_value __builtin_stack_restore "
         "__builtin_stack_save __builtin_va_arg_pack __builtin_va_arg_pack_len "
         "__integer_pack"},
    {11, "__builtin_bit_cast __builtin_clear_padding"},
    {12, "__builtin_dynamic_object_size __builtin_shufflevector "
         "__is_layout_compatible __is_pointer_interconvertible_base_of "
         "__builtin_assoc_barrier __builtin_is_corresponding_member "
         "__builtin_is_pointer_interconvertible_with_class"},
    {13, "__builtin_issignaling __is_convertible __is_nothrow_assignable "
         "__is_nothrow_constructible __is_nothrow_convertible "
         "__reference_constructs_from_temporary "
         "__reference_converts_from_temporary __remove_cv __remove_cvref"},
    {14,
     "__builtin_addc __builtin_addcl __builtin_addcll __builtin_clzg "
     "__builtin_ctzg __builtin_popcountg __builtin_stack_address "
     "__builtin_subc __builtin_subcl __builtin_subcll __is_array "
     "__is_bounded_array __is_function __is_member_function_pointer "
     "__is_member_object_pointer __is_member_pointer __is_object "
     "__is_reference __is_scoped_enum __remove_pointer __type_pack_element"},
    {15, "__add_pointer __array_rank __builtin_is_virtual_base_of "
         "__builtin_operator_delete __builtin_operator_new __builtin_va_arg "
         "__decay __is_const __is_pointer __is_unbounded_array __is_volatile "
         "__remove_all_extents __remove_extent __is_invocable "
         "__is_nothrow_invocable"},
};

/// The built-in functions that GCC lacks, without any `__builtin_`.
constexpr StringRef BuiltinsOfClangAlone =
    "COLUMN FILE_NAME __CFStringMakeConstantString "
    "__NSStringMakeConstantString __memccpy_chk __strlcat_chk "
    "__strlcpy_chk addcb addcs alloca_uninitialized "
    "alloca_with_align_uninitialized annotation assume "
    "assume_dereferenceable assume_separate_storage available bswapg "
    "call_with_static_chain char_memchr choose_expr clzs complex "
    "counted_by_ref ctzs debugtrap dump_struct flt_rounds function_start "
    "get_vtable_pointer infer_alloc_token invoke is_aligned "
    "is_cpp_trivially_relocatable is_implicit_lifetime isfpclass "
    "issubnormal iszero memcpy_inline memset_inline "
    "nondeterministic_value omp_required_simd_align preserve_access_index "
    "readcyclecounter readsteadycounter set_flt_rounds stdarg_start "
    "structured_binding_size subcb subcs trivially_relocate unpredictable "
    "vectorelements verbose_trap addressof as_const fopen forward "
    "forward_like fread getcontext longjmp move move_if_noexcept "
    "roundeven roundevenf roundevenl savectx setjmp sigsetjmp strerror "
    "strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm "
    "va_copy va_end va_start vfork";
constexpr StringRef PrefixesOfClangAlone =
    "elementwise_ reduce_ masked_ matrix_ ptrauth_ rotate bitreverse "
    "canonicalize fmaximum fminimum os_log nontemporal allow_ align_ "
    "__get_ wcs wmem sincospi objc_ coro_ hlsl ptx_";

/// Both have every feature of C++11 and C++14 whose name starts with `cxx_`.
constexpr StringRef GccFeatures =
    "attribute_deprecated_with_message attribute_unavailable_with_message "
    "enumerator_attributes tls";
constexpr StringRef FeaturesOfClangAlone =
    "cxx_atomic cxx_abi_relative_vtable cxx_constexpr_string_builtins "
    "cxx_concepts cxx_runtime_arrays cxx_fixed_enum "
    "cxx_attributes_on_using_declarations cxx_generalized_nttp "
    "cxx_explicit_this_parameter cxx_type_aware_allocators";

static bool lists(StringRef Names, StringRef Name) {
  return llvm::is_contained(llvm::split(Names, ' '), Name);
}

static std::optional<unsigned> firstVersionWith(ArrayRef<NamesSince> Table,
                                                StringRef Name) {
  for (const NamesSince &Row : Table)
    if (lists(Row.Names, Name))
      return Row.Major;
  return std::nullopt;
}

std::map<std::string, std::string>
macrosOfGcc(unsigned Major, const clang::LangOptions &Language) {
  unsigned Standard = Language.CPlusPlus20 ? 20 : Language.CPlusPlus17 ? 17 : 0;
  std::map<std::string, std::string> Macros;
  for (StringRef Name : llvm::split(MacrosOfClangAlone, ' '))
    Macros.try_emplace(Name.str());
  for (const GccMacro &Row : GccMacros)
    if (Row.Major <= Major && Row.Standard <= Standard)
      Macros[Row.Name.str()] = Row.Value;
  if (Standard < 17)
    Macros.try_emplace("__STDCPP_DEFAULT_NEW_ALIGNMENT__");
  if (Major < 15)
    Macros.try_emplace("__has_embed");
  Macros["__GXX_ABI_VERSION"] = llvm::utostr(1004 + Major + (Major > 10));
  return Macros;
}

bool isIdleMacro(StringRef Name) {
  return (Name.starts_with("__") && Name.contains("_FMT")) ||
         Name.starts_with("__OPENCL_") || Name.starts_with("__OBJC_") ||
         lists("__CONSTANT_CFSTRINGS__ __private_extern__ __tune_k8__", Name);
}

SmallVector<StringRef> questionsOfGcc(unsigned Major) {
  SmallVector<StringRef> Questions = {"__has_attribute", "__has_cpp_attribute"};
  if (Major >= 10)
    Questions.push_back("__has_builtin");
  if (Major >= 14)
    llvm::append_values(Questions, "__has_feature", "__has_extension");
  return Questions;
}

static bool hasBuiltin(StringRef Name, unsigned Major,
                       clang::Preprocessor &PP) {
  if (std::optional<unsigned> First = firstVersionWith(GccBuiltins, Name))
    return *First <= Major;
  if (!PP.getIdentifierInfo(Name)->getBuiltinID())
    return false;
  if (Name.starts_with("__sync_") || Name.starts_with("__atomic_"))
    return llvm::none_of(llvm::split("min max swap_ uinc udec", ' '),
                         [&](StringRef Part) { return Name.contains(Part); }) ||
           Name.contains("and_swap");
  if (!Name.consume_front("__builtin_") && Name.starts_with("_"))
    return false;
  if (Name.ends_with("f16") || Name.ends_with("f128"))
    return Major >= 13;
  return !lists(BuiltinsOfClangAlone, Name) && !Name.ends_with("spaceship") &&
         llvm::none_of(llvm::split(PrefixesOfClangAlone, ' '),
                       [&](StringRef P) { return Name.starts_with(P); });
}

unsigned answerOfGcc(StringRef Question, StringRef Name, unsigned Major,
                     clang::Preprocessor &PP) {
  if (Question == "__has_builtin")
    return hasBuiltin(Name, Major, PP);
  if (Name.starts_with("__") && Name.ends_with("__"))
    Name = Name.drop_front(2).drop_back(2);
  if (!Question.ends_with("attribute"))
    return Name.starts_with("cxx_") ? !lists(FeaturesOfClangAlone, Name)
                                    : lists(GccFeatures, Name);
  if (firstVersionWith(GccAttributes, Name).value_or(Major + 1) > Major)
    return 0;
  return llvm::StringSwitch<unsigned>(Name)
      .Case("noreturn", 200809)
      .Case("deprecated", 201309)
      .Cases({"fallthrough", "maybe_unused"}, 201603)
      .Cases({"likely", "unlikely", "no_unique_address"}, 201803)
      .Case("nodiscard", Major < 10 ? 201603 : 201907)
      .Case("assume", 202207)
      .Default(1);
}

} // namespace cmem

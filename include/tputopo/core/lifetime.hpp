// Marks a function whose result views an argument or its object, so that clang warns if that dies first.
#pragma once

#ifdef __has_cpp_attribute
#if __has_cpp_attribute(clang::lifetimebound)
#define TPUTOPO_LIFETIMEBOUND [[clang::lifetimebound]]
#endif
#endif
#ifndef TPUTOPO_LIFETIMEBOUND
#define TPUTOPO_LIFETIMEBOUND
#endif
